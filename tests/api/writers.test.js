// Files in one folder that are no resume: concurrent writers, repeated steps and wrong clocks.

import assert from "node:assert/strict";
import { sharedServer } from "../support/cases.js";
import { assertHas, column } from "../support/checks.js";
import { ramp, repeat } from "../support/training.js";
import { T0, curve } from "../support/values.js";

const testOn = sharedServer("several writers in one folder");

const LATER = T0 + 100;

async function values(logs, tag, query = "") {
  return (await logs.list(`scalars?tag=${tag}${query}`))[0].points.value;
}

const onlyRun = async (logs) => (await logs.list("runs"))[0];

testOn(
  "writers whose files overlap both count, even in a tag that they log at different times",
  {
    "tfevents.1": [curve("val_loss", [1, 2]), curve("loss", repeat(30, 1))],
    "tfevents.2": [
      curve("loss", repeat(10, 1), { time: T0 + 5 }),
      curve("val_loss", [3, 4], { time: T0 + 20 }),
    ],
  },
  async (logs) => {
    assert.deepEqual(await values(logs, "val_loss"), [1, 2, 3, 4]);
    assertHas(await onlyRun(logs), { restarts: [], notices: [] });
  },
);

testOn(
  "a writer that ends in NaN is an error, though another writes last",
  {
    "tfevents.1": curve("loss", [3, 2, NaN]),
    "tfevents.2": curve("loss", ramp(30, 3, 1), { time: T0 + 0.5 }),
  },
  async (logs) => {
    assert.deepEqual(await logs.story(), ["error nonfinite loss"]);
    assertHas((await logs.verdicts())[0], { step: 2, previous: 2 });
  },
);

testOn(
  "a writer that recovered is a warning, beside another that was always finite",
  {
    "tfevents.1": curve("loss", [3, NaN, 2, 2, 2]),
    "tfevents.2": curve("loss", ramp(30, 3, 1), { time: T0 + 0.5 }),
  },
  async (logs) => assert.deepEqual(await logs.story(), ["warning nonfinite loss"]),
);

testOn(
  "a later validation replaces the point at its step, and is no restart",
  {
    "tfevents.1": curve("val_loss", [5, 4, 3, 2]),
    "tfevents.2": curve("val_loss", [9], { time: LATER }),
  },
  async (logs) => {
    assert.deepEqual((await values(logs, "val_loss")).sort(), [2, 3, 4, 9]);
    assert.deepEqual(await values(logs, "val_loss", "&superseded=true"), [5]);
    assertHas(await onlyRun(logs), { restarts: [], last_step: 3 });
  },
);

testOn(
  "a point that is replaced gets a notice",
  {
    "tfevents.1": curve("val_loss", [5, 4, 3, 2]),
    "tfevents.2": curve("val_loss", [9], { step: 1, time: LATER }),
  },
  async (logs) => {
    const { notices } = await onlyRun(logs);
    assert.deepEqual(column(notices, "kind"), ["steps"]);
    assert.match(notices[0].file, /tfevents\.2$/);
    assert.match(notices[0].message, /"val_loss" again at step 1\b/);
  },
);

testOn(
  "a later test() excuses no NaN",
  {
    "tfevents.1": [curve("hp_metric", [-1]), curve("train_loss", [3, 2, NaN, NaN])],
    "tfevents.2": [
      curve("hp_metric", [-1], { time: LATER }),
      curve("test_acc", [0.1], { step: 3, time: LATER }),
    ],
  },
  async (logs) => {
    assert.deepEqual(await logs.story(), ["error nonfinite train_loss"]);
    assertHas(await onlyRun(logs), { restarts: [], last_step: 3 });
  },
);

for (const step of [0, 3]) {
  testOn(
    `a later validate() with a finite loss at step ${step} excuses no NaN`,
    {
      "tfevents.1": curve("val_loss", [3, NaN, NaN, NaN]),
      "tfevents.2": curve("val_loss", [3], { step, time: LATER }),
    },
    async (logs) => assert.deepEqual(await logs.story(), ["error nonfinite val_loss"]),
  );
}

testOn(
  "files of one point each are one curve, so a NaN among them can pass",
  Object.fromEntries(
    [3, NaN, 2, 1].map((value, step) => [`tfevents.${step}`, curve("loss", [value], { step })]),
  ),
  async (logs) => {
    assert.deepEqual(await values(logs, "loss"), [3, "NaN", 2, 1]);
    assert.deepEqual(await logs.story(), ["warning nonfinite loss"]);
  },
);

testOn(
  "a framework's repeats of hp_metric and epoch raise no notice",
  {
    "tfevents.1": [
      curve("hp_metric", [-1]),
      curve("epoch", [0, 0, 1]),
      curve("epoch", [1], { step: 1, time: T0 + 3 }),
    ],
    "tfevents.2": [curve("hp_metric", [-1], { time: LATER }), curve("epoch", [2], { time: LATER })],
  },
  async (logs) => assertHas(await onlyRun(logs), { notices: [], restarts: [], state: "ok" }),
);

testOn(
  "a file that continues another's steps supersedes nothing, though its clock is behind",
  {
    "tfevents.1": curve("loss", [5, 4, 3], { time: LATER }),
    "tfevents.2": curve("loss", [2, 1], { step: 3 }),
  },
  async (logs) => {
    assert.deepEqual(await values(logs, "loss"), [5, 4, 3, 2, 1]);
    assertHas((await logs.list("series"))[0], { last: 1, superseded: 0 });
    assertHas(await onlyRun(logs), { restarts: [], last_step: 4 });
  },
);

testOn(
  "of files with skewed clocks, the one with the later steps is the end that is judged",
  {
    "broke/tfevents.1": curve("loss", [5, 4, 3], { time: LATER }),
    "broke/tfevents.2": curve("loss", [2, NaN], { step: 3 }),
    "healed/tfevents.1": curve("loss", [5, 4, NaN], { time: LATER }),
    "healed/tfevents.2": curve("loss", [2, 1], { step: 3 }),
  },
  async (logs) => {
    assert.deepEqual(await logs.byRun("health", "state"), { broke: "diverged", healed: "warning" });
  },
);

testOn(
  "a rerun that stops short of an older file's steps still supersedes them",
  {
    "tfevents.1": curve("loss", [5, 4, 3], { step: 50 }),
    "tfevents.2": curve("loss", [2, 1], { time: LATER }),
  },
  async (logs) => {
    assert.deepEqual(await values(logs, "loss"), [2, 1]);
    assertHas(await onlyRun(logs), { restarts: [{ step: 0, time: LATER }], last_step: 1 });
  },
);
