// Which text files are runs, which are copies of another, and what lies beside them.

import assert from "node:assert/strict";
import { range } from "../support/checks.js";
import { textCases } from "../support/text-cases.js";
import { jsonLines, lines, lossTable, quiet, trainerState } from "../support/texts.js";
import { curve } from "../support/values.js";

const { testOn, reads } = textCases("runs of text logs");

const rowsOf = (...losses) => losses.map((loss, index) => ({ step: index + 1, loss }));
const printed = (...losses) => lines(losses.map((loss, at) => `step ${at + 1}: loss ${loss}`));

const [TABLE, FROM_TABLE] = [lossTable(3, 2), { loss: "1:3 2:2" }];
const [EVENTS, FROM_EVENTS] = [curve("loss", [9]), { loss: "0:9" }];

reads(
  "event files in the folder silence it",
  { "log.csv": TABLE, ".": EVENTS },
  { ".": FROM_EVENTS },
);
reads("so do those below it", { "log.csv": TABLE, "tb/a": EVENTS }, { "tb/a": FROM_EVENTS });

reads(
  "those above it or beside it do not",
  { ".": EVENTS, a: EVENTS, "b/log.csv": TABLE },
  { ".": FROM_EVENTS, a: FROM_EVENTS, b: FROM_TABLE },
);

reads(
  "a checkpoint is silenced with its training",
  { "runs/today": EVENTS, "checkpoint-2/trainer_state.json": trainerState(rowsOf(3, 2)) },
  { "runs/today": FROM_EVENTS },
);

reads(
  "checkpoints are one run, with the longest history and TensorBoard's names",
  {
    "checkpoint-500/trainer_state.json": trainerState(rowsOf(3, 2)),
    "checkpoint-1000/trainer_state.json": trainerState([
      ...rowsOf(3, 2, 1),
      { step: 3, eval_loss: 1.5 },
    ]),
  },
  { ".": { "eval/loss": "3:1.5", "train/loss": "1:3 2:2 3:1" } },
);

reads(
  "a checkpoint that a resume has left behind is no run",
  {
    "checkpoint-3/trainer_state.json": trainerState(rowsOf(3, 2, 9)),
    "checkpoint-4/trainer_state.json": trainerState(rowsOf(3, 2, 1, 0.5)),
  },
  { ".": { "train/loss": "1:3 2:2 3:1 4:0.5" } },
);

reads(
  "a table, its JSON twin and a rounded console are one run",
  {
    "progress.csv": lossTable(3.14159, 2.71828),
    "progress.json": jsonLines(rowsOf(3.14159, 2.71828)),
    "train.log": printed(3.142, 2.718),
  },
  { ".": { loss: "1:3.14159 2:2.71828" } },
);

reads(
  "a console of another training is a run of its own",
  { "log.csv": TABLE, "train.out": printed(7.125, 6.125) },
  { log: FROM_TABLE, train: { loss: "1:7.125 2:6.125" } },
);

reads(
  "MMEngine's twins are one run, in the folder above them",
  {
    "day/vis_data/day.json": jsonLines(rowsOf(3, 2)),
    "day/vis_data/scalars.json": jsonLines(rowsOf(3, 2)),
  },
  { day: FROM_TABLE },
);

reads(
  "separate logs are separate runs, even if they begin alike or one resumes another",
  { "a/one.csv": TABLE, "a/two.csv": TABLE, "a/more.csv": lines("step,loss", "3,1", "4,0.5") },
  { "a/more": { loss: "3:1 4:0.5" }, "a/one": FROM_TABLE, "a/two": FROM_TABLE },
);

reads(
  "a name keeps its extension where another log or a folder has its stem",
  {
    "a.csv": TABLE,
    "a.jsonl": jsonLines(rowsOf(5, 4)),
    "b.csv": lossTable(7, 6),
    "b/log.csv": TABLE,
  },
  {
    "a.csv": FROM_TABLE,
    "a.jsonl": { loss: "1:5 2:4" },
    b: FROM_TABLE,
    "b.csv": { loss: "1:7 2:6" },
  },
);

reads(
  "hidden files and other people's code are not searched",
  {
    ".log.csv": TABLE,
    ".cache/log.csv": TABLE,
    "venv/site-packages/x/log.csv": TABLE,
    "log.csv.bak": TABLE,
    "kept/log.csv": TABLE,
  },
  { kept: FROM_TABLE },
);

const MLFLOW = {
  "mlruns/0/meta.yaml": "name: Default\n",
  "mlruns/0/abc/meta.yaml": "status: 3\n",
  "mlruns/0/abc/metrics/loss": lines("1700000000000 3 0", "1700000001500 nan 1"),
  "mlruns/0/abc/metrics/val/acc": lines("1700000002000 0.5 1"),
  "mlruns/0/abc/metrics/epoch": lines("1700000000000 0 0", "1700000001500 1 1"),
  "mlruns/0/abc/params/lr": "1e-05",
  "mlruns/0/abc/params/optimizer/name": "adam",
  "mlruns/0/abc/artifacts/predictions.csv": lines("id,label,score", "1,0,0.5", "2,1,0.75"),
  "mlruns/0/models/m-1/meta.yaml": "name: model\n",
  "mlruns/0/models/m-1/metrics/loss": lines("1700000000000 3 0 abc"),
};

reads("MLflow's files are one run, with a tag for each", MLFLOW, {
  "mlruns/0/abc": { epoch: "0:0 1:1", loss: "0:3 1:NaN", "val/acc": "1:0.5" },
});

testOn("it has their times and parameters", MLFLOW, async (view) => {
  assert.deepEqual(
    (await view.list("scalars?tag=loss"))[0].points.time,
    [1700000000, 1700000001.5],
  );
  assert.deepEqual(await view.byRun("runs", "hparams"), {
    "mlruns/0/abc": { lr: 0.00001, "optimizer/name": "adam" },
  });
});

reads(
  "a metric of MLflow's may be called step",
  { "meta.yaml": "status: 3\n", "metrics/step": lines("1700000000000 10 0", "1700000001000 20 1") },
  { ".": { step: "0:10 1:20" } },
);

reads(
  "a broken line of MLflow's is reported",
  { "meta.yaml": "status: 3\n", "metrics/loss": lines("1700000000000 3 0", "17000 x", "") },
  { ".": { loss: "0:3" } },
  [/^loss, line 2: it is not a time, a value and a step/],
);

testOn(
  "settings come from the YAML and JSON beside a log, and from no other folder",
  {
    "a/log.csv": TABLE,
    "a/hparams.yaml": lines("lr: 0.1", "model:", "  depth: 4", "layers: [1, 2]"),
    "a/config.json": '{"optimizer": "adam", "amp": true}',
    "a/other.yaml": "unrelated: 1\n",
    "a/b/log.csv": TABLE,
  },
  async (view) => {
    assert.deepEqual(await view.byRun("runs", "hparams"), {
      a: { amp: true, lr: 0.1, "model/depth": 4, optimizer: "adam" },
      "a/b": {},
    });
  },
);

const samples = (row) => range(20).map(row);

const DECOYS = {
  "predictions.csv": lines(
    ",label,prediction",
    samples((at) => `${at},${at % 2},0.${at}`),
  ),
  "losses_by_sample.csv": lines(
    "id,loss",
    samples((at) => `${at},0.${at}`),
  ),
  "metrics.csv": lines(",cat,dog", "cat,50,7", "dog,3,60"),
  "report.csv": lines(",precision,recall,f1-score,support", "0,0.5,0.5,0.5,9", "1,1,1,1,7"),
  "summary.csv": lines("model,epochs,loss,accuracy", "small,10,0.5,0.8", "large,20,0.3,0.9"),
  "ranking.csv": lines("epoch,loss", "9,0.1", "7,0.2", "8,0.3", "4,0.4", "2,0.5"),
  "sweep.csv": lines("lr,batch_size,val_loss", "0.1,32,0.5", "0.01,64,0.4"),
  "sensor.csv": lines(
    "step,temperature",
    samples((at) => `${at},2${at}.5`),
  ),
  "prices.csv": lines(
    "date,open,close",
    samples((at) => `2026-01-${at + 10},1,2`),
  ),
  "chat.jsonl": jsonLines(samples((id) => ({ id, text: "what is the loss at step 3?" }))),
  "all_results.json": '{"epoch": 3.0, "eval_loss": 0.5, "train_loss": 0.25}\n',
  "labels.txt": lines(samples((at) => `${at % 3} 0.5 0.5 0.25 0.125`)),
  "notes.txt": lines("In step 3 the loss was 0.5, which is too high.", "Try 2 more epochs."),
  "hparams.yaml": "lr: 0.1\n",
};

for (const [name, text] of Object.entries(DECOYS)) {
  reads(`${name} is no run`, { [name]: text, "real/log.csv": TABLE }, { real: FROM_TABLE });
}

for (const [what, name, rows] of [
  [
    "a table of models",
    "summary.csv",
    ["Architecture,Epochs,Val Loss", "vgg,10,0.3", "vit,20,0.2"],
  ],
  ["a table of experiments", "summary.csv", ["experiment,train_loss,val_loss", "a,1,2", "b,3,4"]],
  ["a grid search", "summary.csv", ["lr,dropout,loss", "0.1,0.1,3", "0.01,0.1,2"]],
  ["a game's history", "history.csv", ["round,score", "1,25", "2,47", "3,10"]],
  [
    "a network's history",
    "history.csv",
    ["timestamp,latency,packet_loss", "1700000000,1,0", "1700000001,2,0"],
  ],
  ["a row of final scores", "metrics.json", ['{"epoch": 10, "loss": 0.3}']],
]) {
  reads(`${what} is no run`, { [name]: quiet(lines(rows)) }, {});
}

reads(
  "a log of validations alone keeps its names",
  { "log.txt": quiet(lines([1000, 2000].map((step) => `Validation Step ${step}, Total Loss: 2`))) },
  { ".": { "Total Loss": "1000:2 2000:2" } },
);

reads(
  "lines of JSON that are long and hold lists are no history",
  {
    "result.json": quiet(
      lines(
        [1, 2].map((step) => JSON.stringify({ step, loss: 3, rewards: Array(3000).fill(-21) })),
      ),
    ),
  },
  { ".": { loss: "1:3 2:3" } },
);

reads(
  "the logs of ranks that agree are one run",
  Object.fromEntries(
    [0, 1].map((rank) => [`rank${rank}.log`, quiet(lines(["step 1 loss 3", "step 2 loss 2"]))]),
  ),
  { ".": { loss: "1:3 2:2" } },
);

testOn(
  "an output with no metrics says how the folder's only training ended",
  {
    "metrics.csv": quiet(lines(["step,loss", "1,3", "2,2"])),
    "slurm-1.err": quiet(
      lines([
        "slurmstepd: error: *** JOB 1 ON n CANCELLED AT 2026-01-01T00:00:00 DUE TO TIME LIMIT ***",
      ]),
    ),
  },
  async (view) => assert.equal((await view.list("runs"))[0].outcome.kind, "killed"),
);
