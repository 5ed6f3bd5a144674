// Tables as trainings write them: their columns, their cells, and what is left out of them.

import assert from "node:assert/strict";
import { range } from "../support/checks.js";
import { textCases } from "../support/text-cases.js";
import { curves, jsonLines, lines, lossTable, quiet, remarks } from "../support/texts.js";

const { testOn, reads } = textCases("tables");

const timesOf = async (view) => (await view.list("scalars?tag=loss"))[0].points.time;

reads(
  "Lightning's sparse rows give each column its own points",
  {
    "metrics.csv": lines(
      "epoch,lr-SGD,step,train_loss,val_loss\r",
      ",0.1,49,,\r",
      "0,,49,0.9,\r",
      "0,,49,,0.8\r",
      ",0.01,99,,\r",
      "1,,99,0.7,\r",
    ),
  },
  {
    ".": {
      epoch: "49:0 49:0 99:1",
      "lr-SGD": "49:0.1 99:0.01",
      train_loss: "49:0.9 99:0.7",
      val_loss: "49:0.8",
    },
  },
);

reads(
  "names and cells lose their padding, and keep all else",
  {
    "results.csv": lines(
      "   epoch,  train/box_loss, metrics/mAP50-95(B)",
      "       1,             1.5,                0.25",
      "       2,             nan,                 0.5",
    ),
  },
  { ".": { "metrics/mAP50-95(B)": "1:0.25 2:0.5", "train/box_loss": "1:1.5 2:NaN" } },
);

reads(
  "contents decide, and not the name",
  { "a/training.log": lossTable(3, 2), "b/progress": lossTable(5, 4), "c/x.json": lossTable(7, 6) },
  { a: { loss: "1:3 2:2" }, b: { loss: "1:5 2:4" }, c: { loss: "1:7 2:6" } },
);

reads(
  "words for a missing value give no point, and those for infinity do",
  { "log.csv": lossTable(3, "NA", "None", "", "inf", "-Infinity", "NaN") },
  { ".": { loss: "1:3 5:Infinity 6:-Infinity 7:NaN" } },
);

reads(
  "a number is taken out of what a framework prints around it",
  { "log.csv": lossTable(`"tensor(0.5, device='cuda:0')"`, "np.float32(0.25)", "[0.125]") },
  { ".": { loss: "1:0.5 2:0.25 3:0.125" } },
);

reads(
  "RLlib's lists, ids and configuration are no values",
  {
    "progress.csv": lines(
      "episode_reward_mean,done,timesteps_total,hist_stats/episode_reward,pid,config/lr",
      '10,False,4000,"[9.0, 11.0]",77,0.1',
      '20,False,8000,"[19.0, 21.0]",77,0.1',
    ),
  },
  { ".": { episode_reward_mean: "4000:10 8000:20" } },
);

reads(
  "nested keys are joined by a slash",
  { "log.jsonl": jsonLines([1, 2].map((step) => ({ step, train: { loss: 1 / step } }))) },
  { ".": { "train/loss": "1:1 2:0.5" } },
);

reads(
  "a later header may add a column",
  { "log.csv": lines("step,loss", "1,3", "2,2", "step,acc,loss", "3,0.5,1") },
  { ".": { acc: "3:0.5", loss: "1:3 2:2 3:1" } },
);

reads(
  "a last line with no newline waits while the file is active",
  { "log.csv": `${lossTable(3, 2)}3,1.2` },
  { ".": { loss: "1:3 2:2" } },
);

reads(
  "it counts once the file is quiet",
  { "log.csv": quiet(`${lossTable(3, 2)}3,1.25`) },
  { ".": { loss: "1:3 2:2 3:1.25" } },
);

testOn(
  "a time is in Unix seconds, in milliseconds, or a date",
  {
    "log.csv": lines(
      "step,timestamp,loss",
      "1,1700000000.5,3",
      "2,1700000001250,2",
      "3,2023-11-14T23:13:22+01:00,1",
    ),
  },
  async (view) => assert.deepEqual(await timesOf(view), [1700000000.5, 1700000001.25, 1700000002]),
);

testOn(
  "a duration is a value, and gives no time",
  { "log.csv": lines("step,time,loss", "1,0.5,3", "2,0.25,2") },
  async (view) => {
    assert.deepEqual(await timesOf(view), [0, 0]);
    assert.equal((await curves(view))["."].time, "1:0.5 2:0.25");
  },
);

reads(
  "a row of another width is left out, with its file, line and cause",
  { "log.csv": lines("step,loss,acc", "1,3,0.1", "2,2", "3,1,0.3", "4,0.54,0.5,0.4") },
  { ".": { acc: "1:0.1 3:0.3", loss: "1:3 3:1" } },
  [/^log.csv, line 3: it has 2 cells, and the header has 3/, /^log.csv, line 5: it has 4 cells/],
);

reads(
  "text among a column's numbers is reported, in its first row too",
  { "log.csv": lines("step,loss,lr", "1,#NUM!,0.1", "2,2,oops", "3,1,0.1") },
  { ".": { loss: "2:2 3:1", lr: "1:0.1 3:0.1" } },
  [/line 3: "oops" in the column "lr" is no number/, /line 2: "#NUM!" in the column "loss"/],
);

testOn(
  "a notice is valid text, whatever bytes it quotes",
  {
    "log.json": quiet(Buffer.from('{"step": [1, 2], "loss": [2, 1], "\xff": [1, 2, 3]}', "latin1")),
  },
  async (view) => assert.match((await remarks(view))[0], /^log.json, line 1: .* is left out/),
);

reads(
  "a column of nothing but text is passed over in silence",
  { "log.csv": lines("step,loss,loss_fn", "1,3,mse", "2,2,mse") },
  { ".": { loss: "1:3 2:2" } },
);

reads(
  "a row of totals has no step, and is left out",
  { "log.csv": `${lossTable(3, 2, 1)}mean,2\n` },
  { ".": { loss: "1:3 2:2 3:1" } },
  [/line 5: "mean" in the column "step" is no step/],
);

reads(
  "of two columns with one name the first is read",
  { "log.csv": lines("step,loss,loss", "1,3,30", "2,2,20") },
  { ".": { loss: "1:3 2:2" } },
  [/line 1: .* is the name of two columns/],
);

reads(
  "another table below the log is left out",
  { "log.csv": lines(lossTable(3, 2), "cats,dogs", "50,7", "3,60") },
  { ".": { loss: "1:3 2:2" } },
  [/line 5: another table begins here/],
);

reads(
  "lines are counted through quoted newlines",
  { "log.csv": lines("step,loss,remark", '1,3,"one\ntwo"', "2,2,", "3") },
  { ".": { loss: "1:3 2:2" } },
  [/line 5: it has 1 cell,/],
);

testOn(
  "past ten notices, one more counts the rest",
  { "log.csv": lossTable(...range(30).map((index) => (index % 2 ? "bad" : 1))) },
  async (view) => {
    const notices = await remarks(view);
    assert.equal(notices.length, 11);
    assert.match(notices.at(-1), /line 31: this is the last of 5 more places/);
  },
);

reads(
  "a line past the limit is left out, and the next is read",
  { "log.csv": `${lossTable(3, 2)}3,${"1".repeat(4 << 20)}\n4,1\n` },
  { ".": { loss: "1:3 2:2 4:1" } },
  [/line 4: it is longer than the limit of 4 MB/],
);

reads(
  "a name past the limit costs only its column",
  { "log.csv": lines(`step,${"n".repeat(1025)},loss`, "1,0,3", "2,0,2") },
  { ".": { loss: "1:3 2:2" } },
  [/line 1: a name is longer than the limit of 1024 bytes/],
);

testOn(
  "columns past the limit are left out, and the others are read",
  {
    "log.csv": lines(
      lossTable(...range(1000).fill(2)),
      `step,${range(100_000).map((index) => `c${index}`)},loss`,
      `1001,${",".repeat(99_999)}5,1`,
    ),
  },
  async (view) => {
    const { loss, ...others } = (await curves(view))["."];
    assert.match(loss, / 1000:2 1001:1$/);
    assert.deepEqual(others, {});
    assert.match((await remarks(view))[0], /line 1003: .* more than the limit of 100000 columns/);
  },
);
