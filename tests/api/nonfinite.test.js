// Which non-finite values are an error, by what the series is and how the training loss stands.

import assert from "node:assert/strict";
import { sharedServer } from "../support/cases.js";
import { assertHas, range } from "../support/checks.js";
import { learning, repeat, spliced } from "../support/training.js";
import { T0, curve, floats } from "../support/values.js";

const testOn = sharedServer("the severity of non-finite values");

const STEPS = 60;
const FINITE = learning(STEPS);

const badFrom = (step, bad = NaN) => spliced(FINITE, step, repeat(STEPS - step, bad));
const badForLast = (count, bad) => badFrom(STEPS - count, bad);
const badWhere = (isBad) => FINITE.map((value, step) => (isBad(step) ? NaN : value));

/** `series` has each tag's values, and the severity of its finding if it has one. */
function testSeverities(behaviour, series) {
  const entries = Object.entries(series);
  const records = entries.map(([tag, [values]]) => curve(tag, values));
  const expected = entries
    .filter(([, [, severity]]) => severity)
    .map(([tag, [, severity]]) => `${severity} nonfinite ${tag}`);

  testOn(behaviour, { ".": records }, async (logs) => {
    const state = expected.some((each) => each.startsWith("error")) ? "diverged" : "warning";
    assert.deepEqual((await logs.story()).sort(), expected.sort());
    assert.deepEqual(await logs.byRun("health", "state"), { ".": state });
  });
}

testSeverities("a training loss that ends non-finite at one point is an error", {
  cross_entropy: [badForLast(1), "error"],
});

testSeverities("a training loss that is mostly NaN is an error, though it ends finite", {
  loss: [badWhere((step) => step > 30 && step % 3 !== 2), "error"],
});

testSeverities("a training loss that is NaN now and then is a warning", {
  loss: [badWhere((step) => step > 30 && step % 3 === 1), "warning"],
});

for (const tag of ["grad_norm", "weight_norm", "act_norm", "val_loss", "test_loss"]) {
  testSeverities(`${tag} is an error once it has been non-finite for three points`, {
    loss: [FINITE],
    [tag]: [badForLast(3), "error"],
  });

  testSeverities(`${tag} is a warning after two, while the training loss is finite`, {
    loss: [FINITE],
    [tag]: [badForLast(2), "warning"],
  });
}

testSeverities("a loss scaler's overflows are a warning, even on the last point", {
  loss: [FINITE],
  grad_norm: [spliced(badForLast(1, Infinity), 0, repeat(5, Infinity)), "warning"],
});

testSeverities("a validation loss that was never finite is a warning", {
  loss: [FINITE],
  "eval/loss": [badFrom(0), "warning"],
});

testSeverities("a side metric that stays undefined is a warning", {
  loss: [FINITE],
  explained_variance: [badFrom(20), "warning"],
  precision: [[...learning(20, 0.1, 0.9), ...repeat(40, NaN)], "warning"],
});

testSeverities("placeholders at step 0 are warnings", {
  loss: [FINITE],
  hp_metric: [[NaN], "warning"],
  best_val_loss: [[Infinity], "warning"],
});

testSeverities("a term of the loss that was never finite is a warning, beside one that is", {
  box_loss: [FINITE],
  mask_loss: [badFrom(0), "warning"],
});

testSeverities("any series that stays non-finite is an error if there is no training loss", {
  residual: [badFrom(20), "error"],
});

testSeverities("a side metric is an error if the loss broke 10 points later", {
  loss: [badFrom(40), "error"],
  residual: [badFrom(30), "error"],
});

testSeverities("a side metric stays a warning if the loss broke 11 points later", {
  loss: [badFrom(40), "error"],
  residual: [badFrom(29), "warning"],
});

testOn(
  "first is the earliest error, past a warning before it",
  { ".": [curve("auc", badFrom(5)), curve("grad_norm", badFrom(38)), curve("loss", badFrom(40))] },
  async (logs) => assertHas((await logs.list("health"))[0].first, { tag: "grad_norm", step: 38 }),
);

testOn(
  "weights that hold a NaN for three points are an error, while the loss is finite",
  {
    ".": [
      curve("loss", FINITE),
      curve(
        "weights/fc",
        range(6).map((step) => [step, step < 3 ? 1 : NaN]),
        { as: floats },
      ),
    ],
  },
  async (logs) => assert.deepEqual(await logs.story(), ["error nonfinite weights/fc"]),
);

testOn(
  "the training loss of another run in the trial counts",
  {
    "joined/train": curve("epoch_loss", FINITE),
    "joined/validation": curve("epoch_auc", badFrom(20)),
    alone: curve("epoch_auc", badFrom(20)),
  },
  async (logs) => {
    const expected = { "joined/train": "ok", "joined/validation": "warning", alone: "diverged" };
    assert.deepEqual(await logs.byRun("health", "state"), expected);
  },
);

testOn(
  "a term that is NaN beside a finite total is a figure on the side",
  { ".": [curve("loss", [3, 2, 1, 1]), curve("loss_rare_class", [1, NaN, NaN, NaN])] },
  async (logs) => assert.deepEqual(await logs.story(), ["warning nonfinite loss_rare_class"]),
);

testOn(
  "a later evaluation of many steps excuses no NaN, and hides no curve",
  {
    "tfevents.1": [curve("train_loss", [3, 2, NaN]), curve("val_loss", [3, 2, 1])],
    "tfevents.2": curve("val_loss", [5, 5], { time: T0 + 1000 }),
    "tfevents.3": curve("val_loss", [4, 4], { time: T0 + 2000 }),
  },
  async (logs) => {
    assert.deepEqual(await logs.story(), ["error nonfinite train_loss"]);
    assert.deepEqual((await logs.list("scalars?tag=val_loss"))[0].points.value, [3, 2, 1, 4, 4]);
  },
);

testOn(
  "an evaluator that is run again excuses no NaN of the training",
  {
    train: curve("loss", [3, 2, NaN]),
    "eval/tfevents.1": curve("acc", [1, 1], { time: T0 + 1000 }),
    "eval/tfevents.2": curve("acc", [1, 1], { time: T0 + 2000 }),
  },
  async (logs) => assert.deepEqual(await logs.story(), ["error nonfinite loss"]),
);
