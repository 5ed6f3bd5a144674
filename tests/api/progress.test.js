// How far a run has to go, how fast it goes, and when it will be done.

import assert from "node:assert/strict";
import { test } from "node:test";
import { sharedServer } from "../support/cases.js";
import { assertHas, range } from "../support/checks.js";
import { logFolder, run } from "../support/command.js";
import { summaryRecord } from "../support/events.js";
import { atSteps, learning, paced, repeat, spliced, trainerArgs } from "../support/training.js";
import { T0, curve, hparams } from "../support/values.js";

const testOn = sharedServer("progress");
const testWithTotal = sharedServer("progress with --total-steps", ["--total-steps", "300"]);

/** What takes up to 400 s from then has ended before now, and is still active. */
const RECENTLY = Math.floor(Date.now() / 1000) - 400;
const HALF_SECONDS = repeat(101, 0.5);

/** Steps 0 to 100. */
const training = (seconds = HALF_SECONDS, time = RECENTLY) =>
  paced("loss", learning(101), seconds, time);
const settings = (values, time = RECENTLY) => summaryRecord(0, [hparams(values)], time);

const hasProgress = (expected) => async (logs) =>
  assertHas((await logs.list("runs"))[0].progress, expected);

testOn(
  "the time left follows from the total in the logs and the speed",
  { ".": [settings({ max_steps: 1000 }), training()] },
  hasProgress({ total_steps: 1000, steps_per_second: 2, eta_seconds: 450 }),
);

testOn(
  "with no total, only the speed is known",
  { ".": [settings({ max_steps: -1, warmup_steps: 500, total_steps: "many" }), training()] },
  hasProgress({ total_steps: null, steps_per_second: 2, eta_seconds: null }),
);

testOn(
  "one point gives no speed",
  { ".": [settings({ max_steps: 1000 }), curve("loss", [1], { time: RECENTLY })] },
  hasProgress({ total_steps: 1000, steps_per_second: null, eta_seconds: null }),
);

for (const name of ["total_timesteps", "trainer/max_steps", "optim.max_iters"]) {
  testOn(
    `${name} is a total`,
    { ".": [settings({ [name]: 700 }), training()] },
    hasProgress({ total_steps: 700 }),
  );
}

testOn(
  "a Trainer's total follows from its epochs",
  {
    ".": [
      trainerArgs({ max_steps: -1, num_train_epochs: 3 }, RECENTLY),
      atSteps("train/epoch", [50, 100], [0.25, 0.5], RECENTLY),
    ],
  },
  hasProgress({ total_steps: 600, steps_per_second: 1, eta_seconds: 500 }),
);

testOn(
  "a run has the total of its trial",
  { ".": training(), 1700000000.5: settings({ max_steps: 1000 }) },
  hasProgress({ total_steps: 1000 }),
);

testOn(
  "a quiet run has no time left",
  { ".": [settings({ max_steps: 1000 }, T0), training(HALF_SECONDS, T0)] },
  hasProgress({ total_steps: 1000, steps_per_second: 2, eta_seconds: null }),
);

testOn(
  "a run that is past its total has no time left",
  { ".": [settings({ max_steps: 50 }), training()] },
  hasProgress({ total_steps: 50, eta_seconds: null }),
);

testOn(
  "the speed is the recent one",
  { ".": training(spliced(HALF_SECONDS, 0, repeat(40, 4))) },
  hasProgress({ steps_per_second: 2 }),
);

testOn(
  "a pause is left out of the speed",
  { ".": training(spliced(HALF_SECONDS, 90, [300])) },
  hasProgress({ steps_per_second: 2 }),
);

testOn(
  "the speed is in the run's steps, beside a longer series that counts epochs",
  {
    ".": [
      paced("accuracy", range(20), repeat(20, 10), RECENTLY),
      atSteps("loss", [0, 100, 200], [3, 2, 1], RECENTLY),
    ],
  },
  hasProgress({ steps_per_second: 1 }),
);

testWithTotal(
  "it gives a total where the logs have none",
  { ".": training() },
  hasProgress({ total_steps: 300, eta_seconds: 100 }),
);

testWithTotal(
  "it wins over the logs",
  { ".": [settings({ max_steps: 1000 }), training()] },
  hasProgress({ total_steps: 300, eta_seconds: 100 }),
);

test("a --total-steps that is no count is refused", async (t) => {
  const root = logFolder(t, { ".": training() });

  for (const given of ["-5", "1.5", "many"]) {
    const { status, stderr } = await run(["get", root, "/api/runs", `--total-steps=${given}`]);
    assert.equal(status, 2, given);
    assert.match(stderr, /--total-steps/);
  }
});
