// Which column of a text log is the step, and what it means when steps go back.

import assert from "node:assert/strict";
import { column } from "../support/checks.js";
import { textCases } from "../support/text-cases.js";
import { curves, jsonLines, lines, quiet } from "../support/texts.js";

const { testOn, reads } = textCases("steps in text logs");

const table = (...rows) => ({ "log.csv": quiet(lines(rows)) });

/** Expects the loss's points, those of it that are superseded, and the steps of the restarts. */
function places(behaviour, logs, { loss, superseded, restarts = [] }) {
  testOn(behaviour, logs, async (view) => {
    const [run] = await view.list("runs");

    assert.equal((await curves(view))["."].loss, loss);
    assert.equal((await curves(view, "?superseded=true"))["."].loss || undefined, superseded);
    assert.deepEqual(column(run.restarts, "step"), restarts);
  });
}

places("a global step comes before a step", table("step,global_step,loss", "1,10,3", "2,20,2"), {
  loss: "10:3 20:2",
});

reads("a step comes before an epoch", table("epoch,iter,loss", "0,10,3", "1,20,2"), {
  ".": { epoch: "10:0 20:1", loss: "10:3 20:2" },
});

places("an epoch will do", table("Epoch,loss", "1,3", "2,2"), { loss: "1:3 2:2" });
places("so will one with its total", table("epoch,loss", "1/9,3", "2/9,2"), { loss: "1:3 2:2" });
places("with neither, rows count from 0", table("loss,acc", "3,0.1", "2,0.2"), { loss: "0:3 1:2" });

places("a fractional epoch is no step", table("epoch,loss", "0.5,3", "1.0,2", "1.5,1"), {
  loss: "0:3 1:2 2:1",
});

places(
  "nor is a column that never rises",
  table("epoch,steps,loss", "1,50,5", "2,50,4", "3,50,3", "4,50,2", "5,50,1"),
  { loss: "1:5 2:4 3:3 4:2 5:1" },
);

places(
  "a count within the epoch goes on from the last step",
  table("epoch,iter,loss", "1,10,6", "1,20,5", "2,10,4", "2,20,3", "3,10,2"),
  { loss: "10:6 20:5 30:4 40:3 50:2" },
);

places(
  "so does one from 0",
  table("epoch,batch,loss", "0,0,6", "0,1,5", "0,2,4", "1,0,3", "1,1,2"),
  { loss: "0:6 1:5 2:4 3:3 4:2" },
);

places(
  "a resume supersedes from its first step on",
  table("step,loss", "1,9", "2,8", "3,7", "4,6", "3,5", "4,4", "5,3"),
  { loss: "1:9 2:8 3:5 4:4 5:3", superseded: "3:7 4:6", restarts: [3] },
);

places(
  "a new training supersedes all",
  table("epoch,loss", "0,9", "1,8", "2,7", "epoch,loss", "0,5", "1,4"),
  { loss: "0:5 1:4", superseded: "0:9 1:8 2:7", restarts: [0] },
);

places(
  "the second of two resumes may go further back",
  table("step,loss", "1,9", "2,8", "3,7", "4,6", "3,5", "4,4", "2,3", "3,2"),
  { loss: "1:9 2:3 3:2", superseded: "2:8 3:7 4:6 3:5 4:4", restarts: [3, 2] },
);

places(
  "a resume with counts within the epoch goes back to that epoch",
  table("epoch,iter,loss", "1,1,9", "1,2,8", "2,1,7", "2,2,6", "3,1,5", "2,1,4", "2,2,3"),
  { loss: "1:9 2:8 3:4 4:3", superseded: "3:7 4:6 5:5", restarts: [3] },
);

places(
  "one row that goes back is no resume",
  table("step,loss", "10,9", "20,8", "30,7", "40,6", "0,5", "50,4", "60,3"),
  { loss: "10:9 20:8 30:7 40:6 0:5 50:4 60:3" },
);

places(
  "while the file is active, such a row waits for the next",
  { "log.csv": lines("step,loss", "10,9", "20,8", "30,7", "40,6", "20,5") },
  { loss: "10:9 20:8 30:7 40:6" },
);

places("a repeated step is no resume", table("step,loss", "1,9", "2,8", "2,7", "3,6"), {
  loss: "1:9 2:8 2:7 3:6",
});

reads(
  "a resume also supersedes the columns that it has not logged yet",
  table("step,loss,val_loss", "1,9,9", "2,8,", "3,7,", "4,6,6", "2,5,", "3,4,"),
  { ".": { loss: "1:9 2:5 3:4", val_loss: "1:9" } },
);

reads(
  "validation rows with the training's names get tags of their own",
  table("step,phase,loss", "1,train,3", "1,val,4", "2,train,2", "2,val,3.5"),
  { ".": { loss: "1:3 2:2", "val/loss": "1:4 2:3.5" } },
);

reads(
  "validation rows that count epochs are no resumes",
  {
    "scalars.json": jsonLines([
      { loss: 3, step: 69 },
      { accuracy: 0.5, step: 1 },
      { loss: 2, step: 138 },
      { accuracy: 0.75, step: 2 },
    ]),
  },
  { ".": { accuracy: "1:0.5 2:0.75", loss: "69:3 138:2" } },
);

reads(
  "a summary with no step does not overwrite the last step's values",
  table("step,loss,test_acc", "1,3,", "2,2,", ",2.5,0.75"),
  { ".": { loss: "1:3 2:2", test_acc: "2:0.75" } },
  [/line 4: it has no step/],
);

testOn(
  "a step that no whole number holds is left out",
  table("step,loss", ...Array.from({ length: 999 }, (_, step) => `${step},1`), "1e300,1"),
  async (view) => {
    const [{ last_step, notices }] = await view.list("runs");
    assert.equal(last_step, 998);
    assert.match(notices[0].message, /line 1001: its step is no whole number/);
  },
);

const LONG = Array.from({ length: 3000 }, (_, index) => index);

for (const names of [
  ["step", "loss"],
  ["loss", "step"],
]) {
  const lists = {
    step: LONG.map((index) => 10 * index),
    loss: LONG.map((index) => 1 / (index + 1)),
  };
  const text = JSON.stringify(Object.fromEntries(names.map((name) => [name, lists[name]])));

  testOn(
    `a long history of ${names.join(" and then ")} has its steps`,
    { "history.json": quiet(text) },
    async (view) => {
      const [{ tag, count, last_step: lastStep }] = await view.list("series");
      assert.deepEqual([tag, count, lastStep], ["loss", 3000, 29990]);
    },
  );
}

reads(
  "a model's summary before the first step does not hide the log",
  {
    "train.log": quiet(
      lines([
        "Layer Shape Params",
        ...LONG.slice(0, 400).map((index) => `Conv2d-${index} 64 1728`),
        "step 1 loss 3",
        "step 2 loss 2",
      ]),
    ),
  },
  { ".": { loss: "1:3 2:2" } },
);

places(
  "a new training that logs less often supersedes all of the old",
  table("step,loss", "10,1", "20,1", "200,1", "100,5", "200,4"),
  { loss: "100:5 200:4", superseded: "10:1 20:1 200:1", restarts: [0] },
);

places(
  "a step that repeats is still the step",
  table("step,loss", "0,5", "0,5", "0,5", "0,5", "10,4"),
  {
    loss: "0:5 0:5 0:5 0:5 10:4",
  },
);
