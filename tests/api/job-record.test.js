// Reading what `tailboard run` leaves: its record, whose outcome that is, and its console.

import assert from "node:assert/strict";
import { appendFileSync, cpSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { chmodSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { gunzipSync } from "node:zlib";
import { assertHas, column, range } from "../support/checks.js";
import { logFolder, run } from "../support/command.js";
import { consoleLines, csvRows, textFolder, traceback } from "../support/endings.js";
import { startRecord } from "../support/events.js";
import { exportPage, exportTo } from "../support/export.js";
import { CONSOLE, beginJob, outcomeRecord } from "../support/jobs.js";
import { ONLY_POLL, assertLikeFresh, eventually, serve, writeLogs } from "../support/logs.js";
import { tempFolder, until } from "../support/server.js";
import { T0, atStep, curve, justNow, text } from "../support/values.js";
import { subscribe } from "../support/wire.js";

const FORMAT_1 = fileURLToPath(new URL("../formats/job-1", import.meta.url));
const FAILED = { kind: "failed", exit_code: 1, message: "ValueError: bad batch" };
const FINISHED = { kind: "finished", exit_code: 0 };
const LOSS = curve("loss", [3, 2, 1]);
const TABLE = `step,loss\n${csvRows(0, 30)}`;

const get = async (logs, route) => JSON.parse((await run(["get", logs, `/api/${route}`])).stdout);
const kindsOf = (runs) => Object.fromEntries(runs.map((r) => [r.name, r.outcome?.kind ?? null]));
const outcomes = async (logs, query = "") => kindsOf((await get(logs, `runs${query}`)).runs);
const served = (server) => async () => kindsOf(await server.list("runs"));
const consoleOf = async (logs, name) => (await get(logs, `console?run=${name}`)).text;

/** A job that wrote the run `new`, and not `old`. */
function crashedJob(t) {
  const root = logFolder(t, { old: LOSS, new: LOSS });
  const job = beginJob(root, { time: T0 + 100 });

  job.sample(0, T0 + 101);
  job.end(FAILED, ["new"], T0 + 110);
  return root;
}

test("a record of format version 1 reads as it always did", async () => {
  const { runs } = await get(FORMAT_1, "runs");
  const { series } = await get(FORMAT_1, "scalars?run=.");
  const found = {
    outcomes: runs.map(({ name, outcome, notices }) => ({ name, outcome, notices })),
    scalars: series.map(({ tag, points }) => ({ tag, step: points.step, value: points.value })),
  };

  assert.deepEqual(found, JSON.parse(readFileSync(`${FORMAT_1}/answers.json`, "utf8")));
});

test("the machine's figures say nothing of the training", async (t) => {
  const root = logFolder(t, {
    ".": [LOSS, startRecord(1, T0 + 50), curve("loss", [2, 1], { step: 1, time: T0 + 51 })],
  });
  const before = await get(root, "runs");

  for (const time of [T0 - 5, Date.now() / 1000 - 5]) {
    const job = beginJob(root, { time });
    [0, 900, 900].forEach((step, i) => job.sample(step, time + i));
  }
  assert.deepEqual({ ...(await get(root, "runs")).runs[0], has_job: false }, before.runs[0]);
  assert.deepEqual(column((await get(root, "tags")).tags, "tag"), ["loss", "system/cpu_percent"]);
  assert.equal((await get(root, "scalars?tag_glob=system/*")).series[0].points.step.length, 6);
});

test("a record alone is no training, and changes no trial", async (t) => {
  const root = logFolder(t, { a: LOSS, test: LOSS });
  const job = beginJob(root);
  range(5).forEach((step) => job.sample(step));
  const { runs } = await get(root, "runs");

  assertHas(runs[0], { machine_only: true, active: false, lacks_loss: false, last_step: null });
  assert.deepEqual(column(runs, "trial"), [".", "a", "test"]);
  assert.match((await run(["check", root])).stdout, /^2 runs: /m);
});

test("an outcome is that of the runs named, from wherever they are served", async (t) => {
  const parent = tempFolder(t);
  const copy = join(parent, "copy");
  cpSync(crashedJob(t), copy, { recursive: true });

  assert.deepEqual(await outcomes(copy), { ".": null, new: "failed", old: null });
  assert.deepEqual(await outcomes(parent), { copy: null, "copy/new": "failed", "copy/old": null });
  assert.deepEqual(await outcomes(parent, "?run=copy/new"), { "copy/new": "failed" });
  assert.deepEqual(await outcomes(join(copy, "new")), { ".": "failed" });
  assert.deepEqual(await outcomes(join(copy, "old")), { ".": null });
  assert.deepEqual(await outcomes(`--logdir_spec=x:${copy}`, "?run=x/new"), { "x/new": "failed" });
  assertHas((await get(copy, "runs?run=new")).runs[0].outcome, { ...FAILED, time: T0 + 110 });
});

test("a record above the root is followed, unless anyone may write there", async (t) => {
  const root = logFolder(t, { "a/b": LOSS });
  const server = await serve(t, [join(root, "a"), ...ONLY_POLL]);

  beginJob(root).end(FAILED, ["a/b"]);
  await eventually(served(server), { b: "failed" });
  chmodSync(root, 0o777);
  await eventually(served(server), { b: null });
});

test("a text log with no times keeps its outcome in a copy, until it grows", async (t) => {
  const root = textFolder(t, { "metrics.csv": TABLE });

  beginJob(root, { time: T0 }).end({ ...FAILED, runs: { ".": TABLE.length } }, [], T0 + 9);
  assert.deepEqual(await outcomes(root), { ".": "failed" });
  appendFileSync(join(root, "metrics.csv"), csvRows(30, 31));
  assert.deepEqual(await outcomes(root), { ".": null });
});

test("a writer may outlive its job by a moment", async (t) => {
  const root = crashedJob(t);

  writeLogs(root, { new: curve("loss", [1], { step: 3, time: T0 + 111 }) });
  assert.equal((await outcomes(root)).new, "failed");
  writeLogs(root, { new: curve("loss", [1], { step: 4, time: T0 + 120 }) });
  assert.equal((await outcomes(root)).new, null);
});

test("a later attempt replaces the outcome, once it writes", async (t) => {
  const root = crashedJob(t);
  const server = await serve(t, [root]);
  const job = beginJob(root);

  await assertLikeFresh(t, server);
  assert.equal((await served(server)()).new, "failed");
  writeLogs(root, { "new/tfevents.2": curve("loss", [1], { step: 3 }) });
  await eventually(served(server), { ".": null, new: null, old: null });
  job.end(FINISHED, ["new"]);
  await eventually(served(server), { ".": null, new: "finished", old: null });
  await assertLikeFresh(t, server);
});

test("a job that logged nothing fails check, until the next one begins", async (t) => {
  const root = tempFolder(t);
  beginJob(root, { time: T0 }).end(FAILED, [], T0 + 1);
  const { status, stdout } = await run(["check", root]);

  assert.equal(status, 1);
  assert.match(stdout, /crashed: ValueError: bad batch/);
  beginJob(root);
  assert.deepEqual(await outcomes(root), { ".": null });
});

test("a job within a job keeps its own outcome", async (t) => {
  const root = logFolder(t, { a: LOSS, b: LOSS });

  beginJob(join(root, "a"), { time: T0 + 1 }).end(FAILED, ["."], T0 + 5);
  beginJob(root, { time: T0 }).end(FINISHED, ["a", "b"], T0 + 9);
  assert.deepEqual(await outcomes(root), { ".": null, a: "failed", b: "finished" });
});

test("a crash raises one alert, and a record that just stops raises none", async (t) => {
  const root = tempFolder(t);
  const server = await serve(t, [root, "--quiet-after", "1"]);
  const { alerts, updates } = await subscribe(server);

  await until(() => updates.length);
  const [killed, empty, keras] = ["killed", "empty", "keras"].map((n) => beginJob(join(root, n)));
  [0, 1, 2].forEach((step) => killed.sample(step));
  empty.end(FAILED);
  await until(() => alerts.length === 1);

  writeLogs(root, {
    "keras/train": justNow("loss", [2]),
    "keras/validation": justNow("loss", [2]),
  });
  keras.end(FAILED, ["train", "validation"]);
  await until(() => alerts.length === 2);
  writeLogs(root, { last: justNow("loss", [2, 1]) });
  await until(() => alerts.at(-1).run === "last");

  assert.deepEqual(column(alerts, "kind"), ["crashed", "crashed", "quiet"]);
});

test("a trial has the outcome of its last attempt, though that wrote nothing", async (t) => {
  const root = logFolder(t, { train: LOSS });

  beginJob(root, { time: T0 }).end(FAILED, ["train"], T0 + 9);
  beginJob(root, { time: T0 + 20 }).end(FINISHED, [], T0 + 23);
  const { status, stdout } = await run(["check", root]);
  assert.equal(status, 0);
  assert.doesNotMatch(stdout, /crashed/);

  beginJob(root);
  assert.equal((await outcomes(root)).train, "finished");
});

/** A server that watches an empty folder, and a function that runs a shell script as a job there. */
async function watchJobs(t) {
  const root = tempFolder(t);
  const { alerts, updates } = await subscribe(await serve(t, [root]));
  const job = (script) => run(["run", ".", "--", "sh", "-c", script, TABLE], { cwd: root });

  await until(() => updates.length);
  return { root, alerts, job };
}

test("a second attempt that dies before it logs raises an alert of its own", async (t) => {
  const { alerts, job } = await watchJobs(t);

  await job(`mkdir train; printf %s "$0" > train/m.csv; exit 2`);
  await until(() => alerts.length === 1);
  await job("sleep 1; exit 4");
  await until(() => alerts.length === 2);
  assert.deepEqual(column(alerts, "kind"), ["crashed", "crashed"]);
  assert.match(alerts[1].message, /4/);
});

test("a sweep's crash raises one alert, for the run that was written last", async (t) => {
  const { root, alerts, job } = await watchJobs(t);

  await job(`for n in a d c b; do mkdir $n; printf %s "$0" > $n/m.csv; sleep 0.2; done; exit 2`);
  await until(() => alerts.length > 0);
  beginJob(join(root, "later")).end(FAILED);
  await until(() => alerts.at(-1).run === "later");
  assert.deepEqual(column(alerts, "run"), ["b", "later"]);
});

test("a run that finished before its job went on to another stays finished", async (t) => {
  const done = [LOSS, outcomeRecord(FINISHED, T0 + 9)];
  const root = logFolder(t, { a: done, b: LOSS, c: done });

  beginJob(root, { time: T0 }).end({ ...FAILED, last: "c" }, ["a", "b", "c"], T0 + 20);
  assert.deepEqual(await outcomes(root), { ".": null, a: "finished", b: "failed", c: "failed" });
  assert.equal((await outcomes(`--logdir_spec=x:${root}`))["x/a"], "finished");
});

test("a newer format gets a notice, and a broken text does no harm", async (t) => {
  const root = tempFolder(t);
  beginJob(join(root, "newer")).end({ ...FAILED, version: 2 });
  beginJob(join(root, "odd")).end({ ...FAILED, more: [{ kind: "finished" }], signal: 1e99 });
  writeLogs(root, { plain: atStep(0, text("_tailboard_/outcome", '{"version": 1, "kind"')) });
  const [newer, odd, plain] = (await get(root, "runs")).runs;

  assert.equal(newer.outcome, null);
  assert.match(newer.notices[0].message, /a newer tailboard wrote this/);
  assertHas(odd.outcome, { kind: "failed", signal: null });
  assertHas(plain, { outcome: null, last_step: 0 });
});

test("a training's own outcome holds until it logs again", async (t) => {
  const root = logFolder(t, { a: [curve("loss", range(9)), outcomeRecord(FAILED, T0 + 9)] });

  assert.deepEqual(await outcomes(root), { a: "failed" });
  assert.deepEqual(column((await get(root, "tags")).tags, "tag"), ["loss"]);
  writeLogs(root, { a: curve("loss", [1], { step: 9 }) });
  assert.deepEqual(await outcomes(root), { a: null });
});

test("the console is a log only where there is no other, and gives no outcome", async (t) => {
  const root = textFolder(t, { [CONSOLE]: consoleLines(0, 20) + traceback("OSError: full") });
  beginJob(root);
  const server = await serve(t, [root]);
  const steps = async () => (await server.list("runs")).map((r) => [r.name, r.last_step]);

  assertHas(await server.one("runs"), { name: ".", last_step: 19, outcome: null });
  textFolder(t, { "deep/er/metrics.csv": TABLE }, { root });
  await eventually(steps, [
    [".", null],
    ["deep/er", 29],
  ]);
  rmSync(join(root, "deep"), { recursive: true });
  await eventually(steps, [[".", 19]]);
  writeLogs(root, { a: LOSS });
  await eventually(steps, [
    [".", null],
    ["a", 2],
  ]);
});

test("the command names the runs that it wrote, and its steps go on", async (t) => {
  const root = textFolder(t, { "old/m.csv": TABLE, "ahead/m.csv": TABLE });
  const script = `mkdir -p new; cp old/m.csv new; sleep 0.5; exit "$0"`;
  const attempt = (status) =>
    run(["run", ".", "--every", "0.1", "--", "sh", "-c", script, status], { cwd: root });

  utimesSync(join(root, "ahead/m.csv"), 4e9, 4e9);
  await attempt("3");
  assert.deepEqual(await outcomes(root), { ".": null, ahead: null, new: "failed", old: null });
  await attempt("0");
  assert.equal((await outcomes(root)).new, "finished");

  const { step } = (await get(root, "scalars?tag=system/disk_free_bytes")).series[0].points;
  assert.deepEqual(step, range(step.length));
});

test("the console's end is given as a terminal would leave it", async (t) => {
  const root = crashedJob(t);
  const printed = [
    "\x1b[1;31mred\x1b[0m\x1b]0;title\x07\x1b(B\r\n",
    "\r 10%|#  |\r100%|###|\n",
    "1/2 é\b\b\b\b\b2/2\n",
    "\router 1\n\rinner 1\x1b[A\router 2\n",
    "nul\0 <b>",
  ];

  writeFileSync(join(root, CONSOLE), printed.join(""));
  appendFileSync(join(root, CONSOLE), Buffer.from([0xff, 0x1b]));
  assert.equal(await consoleOf(root, "new"), "red\n100%|###|\n2/2\nouter 2\nnul <b>\\xff");
  assert.equal(await consoleOf(root, "old"), null);

  writeFileSync(join(root, CONSOLE), `${"a line of some length\n".repeat(50_000)}last\n`);
  const end = await consoleOf(root, "new");
  assert.match(end, /^(a line of some length\n)+last\n$/);
  assert.ok(end.length > 16_000 && end.length <= 16_384);
  assert.match((await get(root, "console")).error, /run must be given/);
});

test("a console that is a link, or another job's, is not given", async (t) => {
  const root = crashedJob(t);
  const path = join(root, CONSOLE);

  symlinkSync(join(textFolder(t, { secret: "secret\n" }), "secret"), path);
  assert.equal(await consoleOf(root, "new"), null);
  rmSync(path);
  writeFileSync(path, "earlier\n");
  utimesSync(path, T0, T0);
  assert.equal(await consoleOf(root, "new"), null);

  writeFileSync(path, "later\n");
  beginJob(root, { pid: 8 });
  assert.equal(await consoleOf(root, "new"), null);
  assert.equal(await consoleOf(root, "."), "later\n");
  writeFileSync(join(root, "tailboard-console.8.log"), "its own\n");
  assert.equal(await consoleOf(root, "."), "its own\n");
});

test("an export holds nothing of the console", async (t) => {
  const root = textFolder(t, { [CONSOLE]: `token hunter2\n${consoleLines(0, 20)}` });
  beginJob(root, { time: T0 }).end(FAILED, ["."]);
  const { api, html } = await exportPage(t, [root]);
  const pieces = [...html.matchAll(/>(H4sI[^<]*)</g)].map(([, base64]) =>
    gunzipSync(Buffer.from(base64, "base64")).toString(),
  );
  const csv = readFileSync(exportTo(t, "all.csv", [root]).path, "utf8");

  assert.match(await consoleOf(root, "."), /hunter2/);
  assert.match(pieces.join(), /loss/);
  assert.doesNotMatch([html, csv, ...pieces].join(), /hunter2|step 1 loss/);
  assert.equal(await api.console("."), null);
});

test("each of two jobs at once has its own console", async (t) => {
  const root = tempFolder(t);
  const job = (script) => run(["run", ".", "--", "sh", "-c", script], { cwd: root });
  const first = job("echo first; until [ -e done ]; do sleep 0.05; done");

  await until(() => readFileSync(join(root, CONSOLE), "utf8"));
  await job("echo second");
  const shown = await consoleOf(root, ".");
  writeFileSync(join(root, "done"), "");
  await first;
  assert.equal(shown, "second\n");
});
