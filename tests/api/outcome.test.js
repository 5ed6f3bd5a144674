// How a training ended, as its console log shows: the API, the terminal and the alerts.

import assert from "node:assert/strict";
import { appendFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertHas, column } from "../support/checks.js";
import { run, start } from "../support/command.js";
import { consoleLines, textFolder, traceback } from "../support/endings.js";
import { eventually, serve } from "../support/logs.js";
import { until } from "../support/server.js";
import { subscribe } from "../support/wire.js";

const OUT_OF_MEMORY = "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB";
const CANCEL = "slurmstepd: error: *** JOB 5 ON n1 CANCELLED AT 2026-01-02T03:04:05";

const endedBy = (t, ending) => textFolder(t, { "a/train.log": consoleLines(0, 30) + ending });
const healthOf = async (logs) => JSON.parse((await run(["check", logs, "--json"])).stdout);

test("a traceback is a crash in every route", async (t) => {
  const server = await serve(t, [endedBy(t, traceback(OUT_OF_MEMORY))]);
  const { outcome, ...rest } = await server.one("runs");
  const health = await server.get("health?fail=true", 503);
  const metrics = await (await server.request("metrics")).text();

  assertHas(rest, { state: "warning", active: false });
  assertHas(outcome, { kind: "failed", exit_code: null, signal: null, message: OUT_OF_MEMORY });
  assert.ok(Math.abs(outcome.time - Date.now() / 1000) < 60);
  assertHas(health.runs[0], { outcome, first: null });
  assertHas(health.runs[0].findings[0], { kind: "crashed", severity: "warning", tag: null });
  assert.match(metrics, /^tailboard_run_outcome\{run="a",kind="failed"\} 1$/m);
  assert.match(metrics, /^tailboard_run_findings\{run="a",kind="crashed"\} 1$/m);
});

test("check and status tell of a crash, and obey no code in its message", async (t) => {
  const logs = endedBy(t, traceback("ValueError: bad \u009b31m batch"));
  const { status, stdout } = await run(["check", logs]);

  assert.equal(status, 1);
  assert.match(stdout, /^a: crashed, failed .* ago, last step 29\n {2}crashed: ValueError: bad /);
  assert.doesNotMatch(stdout, /\u009b/);
  assert.match((await run(["status", logs])).stdout, /^a +crashed +29 /m);
});

test("an interruption is no crash", async (t) => {
  const logs = endedBy(t, traceback("KeyboardInterrupt"));
  const { status, stdout } = await run(["check", logs, "--strict"]);

  assert.equal(status, 0);
  assert.match(stdout, /^a: no fault found, interrupted .* ago/);
});

test("the deaths that are known come with advice", async (t) => {
  const deaths = [
    [traceback(OUT_OF_MEMORY), /smaller batch/],
    [traceback("ValueError: Trace already enabled"), /trace at once/],
    [`${CANCEL} DUE TO TIME LIMIT ***\n`, /more time/],
    ["slurmstepd: error: Detected 1 oom-kill event(s) in StepId=5.batch.\n", /more memory/],
    ["Killed\n", /^null$/],
  ];
  for (const [ending, advice] of deaths) {
    const { ok, runs } = await healthOf(endedBy(t, ending));
    assert.equal(ok, false);
    assert.match(String(runs[0].findings[0].advice), advice);
  }
});

test("the evidence for a NaN in a histogram is what was logged bad before", async (t) => {
  const death = traceback("InvalidArgumentError: Nan in summary histogram for: dense/bias");
  const { runs } = await healthOf(endedBy(t, `step 30 loss nan\n${death}`));
  const crash = runs[0].findings.find(({ kind }) => kind === "crashed");

  assert.equal(runs[0].state, "diverged");
  assert.match(crash.advice, /seldom the cause/);
  assertHas(crash.evidence[0], { tag: "loss", step: 30 });
});

test("an outcome lapses when the run logs later, in that file or another", async (t) => {
  const logs = endedBy(t, traceback("OSError: busy"));
  const server = await serve(t, [logs]);
  const kind = async () => (await server.list("runs"))[0]?.outcome?.kind;

  appendFileSync(join(logs, "a/train.log"), consoleLines(30, 35));
  await eventually(kind, undefined);
  appendFileSync(join(logs, "a/train.log"), traceback("OSError: full"));
  await eventually(kind, "failed");

  const table = join(logs, "a/metrics.csv");
  writeFileSync(table, "step,loss\n0,3\n1,2.5\n2,2.25\n3,2.1\n");
  utimesSync(table, new Date(), new Date(Date.now() + 20_000));
  await eventually(kind, undefined);
});

test("a new crash alerts once, in place of quiet, and an old one does not", async (t) => {
  const logs = textFolder(t, { "a/train.log": consoleLines(0, 30) }, { ageS: 100 });
  textFolder(t, { "old/train.log": consoleLines(0, 30) + "Killed\n" }, { ageS: 100, root: logs });
  const server = await serve(t, [logs, "--quiet-after", "3"]);
  const { alerts, updates } = await subscribe(server);

  await until(() => updates.length);
  appendFileSync(join(logs, "a/train.log"), consoleLines(30, 32) + traceback("OSError: full"));
  await until(() => alerts.length);
  appendFileSync(join(logs, "a/train.log"), `${CANCEL} DUE TO TIME LIMIT ***\n`);
  await eventually(async () => (await server.one("runs?run=a")).outcome?.kind, "killed");
  textFolder(t, { "last/train.log": consoleLines(0, 30) }, { root: logs });
  await until(() => alerts.at(-1).run === "last");

  assert.deepEqual(column(alerts, "kind"), ["crashed", "quiet"]);
  assertHas(alerts[0], { tag: null, step: 31, message: "a crashed at step 31: OSError: full" });
});

test("check --follow exits with 1 at a crash, even if the log appears only then", async (t) => {
  const root = textFolder(t, {});
  const { output, ended } = start(t, ["check", join(root, "a"), "--follow", "--poll", "0.05"]);

  await until(() => /waiting/.test(output.stderr));
  textFolder(t, { "a/train.log": consoleLines(0, 30) + traceback("OSError: full") }, { root });
  assert.equal((await ended).status, 1);
  assert.match(output.stdout, /crashed: OSError: full/);
});
