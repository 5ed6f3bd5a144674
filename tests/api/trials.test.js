// Which runs are one training, and what they share.

import assert from "node:assert/strict";
import { sharedServer } from "../support/cases.js";
import { assertHas, range } from "../support/checks.js";
import { scalar } from "../support/events.js";
import { atSteps, flat, learning, ramp, repeat, trainerArgs } from "../support/training.js";
import { T0, atStep, curve, hparams, text } from "../support/values.js";

const testOn = sharedServer("trials");

const LOSS = curve("loss", [3, 2, 1]);
const LATER = T0 + 5000;
const [FIRST, SECOND] = ["runs/Jan01_10-00-00_host", "runs/Jan01_12-00-00_host"];

const settings = (values) => atStep(0, hparams(values), scalar("hparam/accuracy", 0.9));

/** `runs` has each run's records and its trial. */
function testTrials(behaviour, runs) {
  const part = (index) =>
    Object.fromEntries(Object.entries(runs).map(([name, each]) => [name, each[index]]));

  testOn(behaviour, part(0), async (logs) => {
    assert.deepEqual(await logs.byRun("runs", "trial"), part(1));
    assert.deepEqual(await logs.byRun("health", "trial"), part(1));
  });
}

/** One start of Hugging Face's Trainer, which logs `values` every 10 steps after `step`. */
function trainer(values, { step = 0, time = T0, ...args } = {}) {
  const steps = range(values.length, 1).map((index) => step + 10 * index);
  return [
    trainerArgs({ output_dir: "out", logging_steps: 10, ...args }, time),
    atSteps("train/loss", steps, values, time - step),
  ];
}

testTrials("Keras's train and validation are one trial, named after their folder", {
  "a/train": [LOSS, "a"],
  "a/validation": [LOSS, "a"],
  "b/train": [LOSS, "b"],
});

testTrials("a run that is merely called test, or lies in another, is a trial of its own", {
  base: [LOSS, "base"],
  "base/longer": [LOSS, "base/longer"],
  test: [LOSS, "test"],
});

testTrials("the folders of add_scalars join the run that made them", {
  torch: [[], "torch"],
  "torch/data_loss_val": [curve("data/loss", [1, 2]), "torch"],
  "torch/loss_train": [LOSS, "torch"],
  tbx: [[], "tbx"],
  "tbx/loss/first": [LOSS, "tbx"],
});

testTrials("a folder with other tags than add_scalars would write joins nothing", {
  a: [[], "a"],
  "a/acc_train": [LOSS, "a/acc_train"],
  "a/loss_weighted": [[LOSS, curve("lr", [1, 1])], "a/loss_weighted"],
});

testTrials("the folder of add_hparams joins its run", {
  a: [LOSS, "a"],
  "a/1700000000.5": [settings({ lr: 1 }), "a"],
  b: [LOSS, "b"],
  "b/final": [settings({ lr: 2 }), "b"],
});

testTrials("folders of add_hparams with different settings are a sweep", {
  a: [[], "a"],
  "a/1700000000.5": [settings({ lr: 1 }), "a/1700000000.5"],
  "a/1700000001.5": [settings({ lr: 2 }), "a/1700000001.5"],
});

testTrials("a trial of a sweep that stopped at its first step is still its own", {
  sweep: [LOSS, "sweep"],
  "sweep/long": [[settings({ lr: 1 }), LOSS], "sweep/long"],
  "sweep/stopped": [settings({ lr: 2 }), "sweep/stopped"],
});

const brokenAt = (tag) => atStep(0, hparams({ lr: 2 }), scalar(tag, NaN));

testTrials("a trial that diverged at its first step is its own, unlike a result of add_hparams", {
  sweep: [LOSS, "sweep"],
  "sweep/t1": [brokenAt("loss"), "sweep/t1"],
  stamped: [LOSS, "stamped"],
  "stamped/1700000000.5": [brokenAt("loss"), "stamped"],
  named: [LOSS, "named"],
  "named/final": [brokenAt("hparam/loss"), "named"],
  diverged: [curve("loss", [3, 2, NaN]), "diverged"],
  "diverged/final": [brokenAt("loss"), "diverged"],
});

testTrials("a Trainer that resumes in a new folder goes on with the first one's trial", {
  [FIRST]: [trainer([3, 2, 1]), FIRST],
  [SECOND]: [trainer([1, 1], { step: 20, time: LATER }), FIRST],
});

testTrials("a Trainer that starts anew is another trial", {
  [FIRST]: [trainer([3, 2, 1]), FIRST],
  [SECOND]: [trainer([3, 2], { time: LATER }), SECOND],
});

testTrials("a Trainer that resumes from another output folder is another trial", {
  [FIRST]: [trainer([3, 2, 1]), FIRST],
  [SECOND]: [trainer([1, 1], { step: 20, time: LATER, output_dir: "other" }), SECOND],
});

testOn(
  "a run inherits its trial's hyperparameters, and no other's",
  { a: LOSS, "a/1700000000.5": settings({ lr: 0.5 }), "a/loss_val": LOSS, b: LOSS },
  async (logs) => {
    const own = { lr: 0.5 };
    const expected = { a: own, "a/1700000000.5": own, "a/loss_val": own, b: {} };
    assert.deepEqual(await logs.byRun("runs", "hparams"), expected);
  },
);

testOn(
  "a run's own hyperparameter wins over its trial's",
  {
    [FIRST]: trainer([3, 2, 1], { seed: 1, only_first: true }),
    [SECOND]: trainer([1, 1], { step: 20, time: LATER, seed: 2 }),
  },
  async (logs) => {
    const byRun = await logs.byRun("runs", "hparams");
    assertHas(byRun[FIRST], { seed: 1 });
    assertHas(byRun[SECOND], { seed: 2, only_first: true });
  },
);

testOn(
  "the plain values of the Trainer's args are hyperparameters, and the text stays",
  {
    ".": trainerArgs({
      lr: 5e-5,
      optim: "adamw",
      bf16: true,
      hub: null,
      to: ["a"],
      more: { b: 1 },
    }),
  },
  async (logs) => {
    const expected = { lr: 5e-5, optim: "adamw", bf16: true };
    assert.deepEqual(await logs.byRun("runs", "hparams"), { ".": expected });
    assertHas((await logs.list("tags"))[0], { tag: "args/text_summary", kind: "text" });
  },
);

testOn(
  "other texts give no hyperparameters",
  {
    cut: atStep(0, text("args/text_summary", '{"lr": 1')),
    list: atStep(0, text("args/text_summary", "[1, 2]")),
    notes: atStep(0, text("notes/text_summary", '{"lr": 1}')),
  },
  async (logs) => {
    assert.deepEqual(await logs.byRun("runs", "hparams"), { cut: {}, list: {}, notes: {} });
  },
);

testOn(
  "a loss in the validation folder is a validation loss, whatever its tag",
  {
    train: curve("epoch_loss", ramp(30, 2, 0.1)),
    validation: curve("epoch_loss", [...ramp(10, 2, 1), ...ramp(20, 1.1, 4)]),
  },
  async (logs) => {
    assert.deepEqual(await logs.story(), ["note overfit epoch_loss"]);
    assertHas((await logs.verdicts())[0], { run: "validation", step: 9 });
  },
);

testOn(
  "a NaN that a Trainer has resumed from before is a warning",
  {
    [FIRST]: trainer([3, 2, ...repeat(5, NaN)]),
    [SECOND]: trainer([1.5, 1], { step: 20, time: LATER }),
  },
  async (logs) => {
    assert.deepEqual(await logs.byRun("health", "state"), { [FIRST]: "warning", [SECOND]: "ok" });
  },
);

testOn(
  "a resumed Trainer's loss is held against the progress of the first folder",
  {
    [FIRST]: trainer(learning(60)),
    [SECOND]: trainer(flat(30, 4), { step: 600, time: LATER }),
  },
  async (logs) => {
    assert.deepEqual(await logs.story(), ["error blowup train/loss"]);
    assertHas((await logs.verdicts())[0], { run: SECOND, step: 610 });
  },
);

testOn(
  "a resume of the training leaves a NaN in the validation folder behind too",
  {
    "train/tfevents.1": curve("loss", [3, 2, 1, NaN, NaN, NaN]),
    "train/tfevents.2": curve("loss", [2, 1], { step: 1, time: LATER }),
    validation: curve("loss", [3, 2, 1, NaN, NaN, NaN]),
  },
  async (logs) => {
    assert.deepEqual(await logs.byRun("health", "state"), { train: "ok", validation: "warning" });
  },
);

testOn(
  "of jobs with one output folder, a resume joins the one with its settings",
  {
    slow: trainer([3, 2], { lr: 1 }),
    fast: trainer([3, NaN], { lr: 2, time: T0 + 100 }),
    resumed: trainer([1, 1], { lr: 1, step: 20, time: T0 + 1000 }),
  },
  async (logs) => {
    assert.deepEqual(await logs.byRun("runs", "trial"), {
      fast: "fast",
      resumed: "slow",
      slow: "slow",
    });
    assert.deepEqual(await logs.story(), ["error nonfinite train/loss"]);
  },
);

testOn(
  "a resume from a broken checkpoint is still broken",
  {
    first: [trainer([3, 2, 2]), curve("train/grad_norm", [1, NaN, NaN, NaN])].flat(),
    second: [
      trainer([2, 2, 2], { step: 30, time: T0 + 1000 }),
      curve("train/grad_norm", [NaN, NaN, NaN], { step: 40, time: T0 + 1010 }),
    ].flat(),
  },
  async (logs) => assert.equal((await logs.byRun("health", "state")).second, "diverged"),
);

testOn(
  "an experiment that is called dev, and trains by itself, is a trial of its own",
  { train: curve("train/loss", [3, 2]), dev: curve("train/loss", [3, NaN]) },
  async (logs) => assert.deepEqual(await logs.story(), ["error nonfinite train/loss"]),
);
