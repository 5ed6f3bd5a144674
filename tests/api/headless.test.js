// The scripts in docs/headless.md, run as they stand there.

import assert from "node:assert/strict";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { writeLogs } from "../support/logs.js";
import { example } from "../support/manual.js";
import { background } from "../support/process.js";
import { binary, tempFolder, until } from "../support/server.js";
import { curve } from "../support/values.js";

const recent = (tag, values) => curve(tag, values, { time: Date.now() / 1000 });

/** Stands in for a training: it ends with status 7 once a file tells it to. */
const TRAINING = `
trap 'touch cancelled; exit 9' TERM
touch started
until [ -e finish ]; do sleep 0.05; done
exit 7`;

async function startJob(t, options = "") {
  const folder = tempFolder(t);
  const has = (name) => existsSync(join(folder, name));
  const script = example("headless.md", "Cancelling a job", {
    "python train.py": "sh train.sh",
    "tailboard check": `'${binary}' check ${options}`,
    'wait "$watcher"': 'touch watched; wait "$watcher"',
  });
  writeFileSync(join(folder, "train.sh"), TRAINING);

  const job = background(t, "sh", ["-c", script], { cwd: folder });
  await until(() => /logs does not exist/.test(job.output()) && has("started"));
  return {
    ...job,
    has,
    log: (values) => writeLogs(folder, { logs: recent("loss", values) }),
    finish: () => writeFileSync(join(folder, "finish"), ""),
  };
}

test("the job script cancels a training that diverges", async (t) => {
  const job = await startJob(t);

  job.log([2, 1, NaN, NaN, NaN]);
  assert.equal(await job.ended(), 9);
  assert.ok(job.has("cancelled"));
  assert.match(job.output(), /step 2 +nonfinite in loss: NaN \(was 1\)/);
});

test("the job script ends with a training that finishes, and with its status", async (t) => {
  const job = await startJob(t);

  job.log([2, NaN, 1]);
  job.finish();
  assert.equal(await job.ended(), 7);
  assert.ok(!job.has("cancelled"));
});

test("the job script leaves a quiet training alone", async (t) => {
  let quietAfterS = 0.25;

  // A busy machine may not see the run while it is active, so longer limits are tried until it does.
  const job = await until(async () => {
    const attempt = await startJob(t, `--quiet-after ${(quietAfterS *= 2)}`);

    attempt.log([2, 1]);
    await until(() => attempt.has("watched"));
    assert.match(attempt.output(), /went quiet/);
    return attempt;
  });

  job.finish();
  assert.equal(await job.ended(), 7);
  assert.ok(!job.has("cancelled"));
});

test("the job script takes the training and the watcher with it when it is stopped", async (t) => {
  const job = await startJob(t);

  assert.equal(await job.stop(), 9);
  assert.ok(job.has("cancelled"));
});
