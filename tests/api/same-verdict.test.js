// A verdict follows from the files alone: not from when they were read, nor from what was asked.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertHas, column, range } from "../support/checks.js";
import { logFolder, run } from "../support/command.js";
import { NO_POLL, assertLikeFresh, eventually, serveLogs, writeLogs } from "../support/logs.js";
import { binary } from "../support/server.js";
import {
  atSteps,
  flat,
  learning,
  ramp,
  repeat,
  spliced,
  spread,
  trainerArgs,
} from "../support/training.js";
import { T0, atStep, curve, hparams } from "../support/values.js";

const TRAINING = curve("loss", ramp(30, 2, 0.1));
const TURNS_UP = curve("loss", [...ramp(10, 2, 1), ...ramp(20, 1.1, 4)]);
const [FIRST, SECOND] = ["hf/runs/Jan01_10-00-00_host", "hf/runs/Jan01_12-00-00_host"];

/** The kinds of each run's findings and notes, for the runs that have any. */
async function kindsByRun(server) {
  const runs = (await server.list("health")).map(({ name, findings, notes }) => [
    name,
    column([...findings, ...notes], "kind").join(),
  ]);
  return Object.fromEntries(runs.filter(([, kinds]) => kinds));
}

async function expectKinds(t, server, expected) {
  await eventually(() => kindsByRun(server), expected);
  await assertLikeFresh(t, server);
}

test("a followed loss blows up, and comes back, as it does for a fresh start", async (t) => {
  const values = [...learning(3000), ...flat(1500, 55), ...flat(700, 0.5)];
  const server = await serveLogs(t, { a: [] }, NO_POLL);
  const pointsPerWrite = 100;
  let step = 0;

  for (const [end, expected] of [
    [3000, {}],
    [4500, { a: "blowup" }],
    [5200, { a: "spike" }],
  ]) {
    // Asking for each piece makes the server keep whatever it would keep between verdicts.
    for (; step < end; step += pointsPerWrite) {
      server.write({ a: curve("loss", values.slice(step, step + pointsPerWrite), { step }) });
      await eventually(async () => (await server.one("runs")).last_step, step + pointsPerWrite - 1);
    }
    await expectKinds(t, server, expected);
  }
});

test("a blow-up goes when a resume supersedes it, and returns when that is deleted", async (t) => {
  const healthy = learning(3000);
  const logs = { "a/tfevents.1": curve("loss", spliced(healthy, 2000, flat(1000, 55))) };
  const server = await serveLogs(t, logs, NO_POLL);

  assert.deepEqual(await kindsByRun(server), { a: "blowup" });
  server.write({
    "a/tfevents.2": curve("loss", healthy.slice(1500), { step: 1500, time: T0 + 9000 }),
  });
  await expectKinds(t, server, {});
  rmSync(join(server.root, "a/tfevents.2"));
  await expectKinds(t, server, { a: "blowup" });
});

test("a run's verdict changes as another run of its trial comes, grows and goes", async (t) => {
  const server = await serveLogs(t, { "a/validation": TURNS_UP }, NO_POLL);
  const alone = await kindsByRun(server);

  server.write({ "a/train": curve("loss", [2]) });
  await expectKinds(t, server, {});
  server.write({ "a/train": curve("loss", ramp(29, 1.9, 0.1), { step: 1 }) });
  await expectKinds(t, server, { "a/validation": "overfit" });
  rmSync(join(server.root, "a/train"), { recursive: true });
  await expectKinds(t, server, alone);
});

test("a layer's note and a trial's hyperparameters follow the files", async (t) => {
  const outputs = (sizes, step) => curve("activations/fc", sizes, { step, as: spread });
  const server = await serveLogs(t, { a: outputs([1, 1, 0, 0, 0, 0], 0) }, NO_POLL);

  assert.deepEqual(await kindsByRun(server), { a: "dead" });
  server.write({ a: outputs([1], 6), "a/1700000000.5": atStep(0, hparams({ max_steps: 9 })) });
  await eventually(async () => (await server.one("runs?run=a")).progress.total_steps, 9);
  await expectKinds(t, server, {});
});

function trainer(values, firstStep, time) {
  const steps = range(values.length).map((index) => firstStep + 10 * index);
  const args = trainerArgs({ output_dir: "hf", logging_steps: 10 }, time);
  return [args, atSteps("train/loss", steps, values, time)];
}

/** Each of these trials has a run that would be judged otherwise if it were read alone. */
const TRIALS = {
  "keras/train": TRAINING,
  "keras/validation": TURNS_UP,
  torch: curve("lr", [...repeat(198, 0.001), ...repeat(102, 0.1)]),
  "torch/1700000000.5": atStep(0, hparams({ max_steps: 500 })),
  "torch/loss_train": curve("loss", spliced(learning(300), 200, flat(100, 55))),
  tbx: [],
  "tbx/loss/train": TRAINING,
  "tbx/loss/val": TURNS_UP,
  [FIRST]: trainer([3, 2, NaN, NaN], 10, T0),
  [SECOND]: trainer([1.5, 1], 30, T0 + 5000),
};

async function viaGet(root, target) {
  return JSON.parse((await run(["get", root, target])).stdout);
}

function cgi(root, target) {
  const [path, query] = target.split("?");
  const env = {
    GATEWAY_INTERFACE: "CGI/1.1",
    REQUEST_METHOD: "GET",
    PATH_INFO: path,
    QUERY_STRING: query,
    TAILBOARD_LOGDIR: root,
  };
  const [head, body] = execFileSync(binary, { env, encoding: "utf8" }).split("\r\n\r\n");
  return { head, body };
}

const viaCgi = (root, target) => JSON.parse(cgi(root, target).body);

for (const [way, ask] of Object.entries({ get: viaGet, CGI: viaCgi })) {
  test(`${way} says of one run what a server says that has read them all`, async (t) => {
    const server = await serveLogs(t, TRIALS);
    const expected = {
      "keras/validation": "overfit",
      "torch/loss_train": "blowup",
      "tbx/loss/val": "overfit",
      [FIRST]: "nonfinite",
    };
    const routes = [
      ...Object.keys(expected).map((name) => `health?run=${name}`),
      "health?run_glob=*/validation",
      "health?run=torch/loss_train&tag=loss",
      "runs?run=torch/loss_train",
      `runs?run=${SECOND}`,
    ];

    assert.deepEqual(await kindsByRun(server), expected);
    for (const route of routes) {
      const { runs } = await ask(server.root, `/api/${route}`);
      assert.deepEqual({ [route]: runs }, { [route]: await server.list(route) });
    }
  });
}

test("get reads the whole trial when that is the root folder", async (t) => {
  const root = logFolder(t, TRIALS);
  const { runs } = await viaGet(join(root, "keras"), "/api/health?run=validation");

  assert.deepEqual(column(runs, "trial"), ["."]);
  assertHas(runs[0].notes[0], { kind: "overfit", tag: "loss", step: 9 });
});

test("under CGI, a run's ETag changes with its trial, and not with another", (t) => {
  const root = logFolder(t, TRIALS);
  const etag = () => /^ETag: (.+)$/m.exec(cgi(root, "/api/health?run=keras/validation").head)[1];
  const before = etag();

  writeLogs(root, { "tbx/loss/train": curve("loss", [0.1], { step: 30 }) });
  assert.equal(etag(), before);
  writeLogs(root, { "keras/train": curve("loss", [0.1], { step: 30 }) });
  assert.notEqual(etag(), before);
});
