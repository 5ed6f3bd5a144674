// --fail-on and --alert-on, which make a note or a warning count.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { assertHas, column, range } from "../support/checks.js";
import { logFolder, run, start } from "../support/command.js";
import { serveLogs, writeLogs } from "../support/logs.js";
import { tempFolder, until } from "../support/server.js";
import { curve, justNow } from "../support/values.js";
import { subscribe } from "../support/wire.js";

const WRECK = [1, NaN, NaN, NaN];

/** A loss that falls, and then is exactly 0: the note `zero_loss`. */
const ZEROED = range(100).map((step) => (step < 60 ? 3 - step / 50 + Math.sin(step) / 100 : 0));

const statusOf = async (...args) => (await run(["check", ...args])).status;

test("a note fails a check only if --fail-on names it", async (t) => {
  const logs = logFolder(t, { a: curve("loss", ZEROED) });

  assert.equal(await statusOf(logs, "--strict"), 0);
  assert.equal(await statusOf(logs, "--fail-on", "diverged,overfit"), 0);
  assert.equal(await statusOf(logs, "--fail-on", "overfit,zero_loss"), 1);
  assert.equal(await statusOf(logs, "--fail-on=zero_loss", "--fail-on=overfit", "--json"), 1);
});

test("--fail-on may name a warning, and an error fails whatever it names", async (t) => {
  const warned = logFolder(t, { a: curve("loss", [1, NaN, 1]) });
  const broken = logFolder(t, { a: curve("loss", WRECK) });

  assert.equal(await statusOf(warned), 0);
  assert.equal(await statusOf(warned, "--fail-on", "nonfinite"), 1);
  assert.equal(await statusOf(broken, "--fail-on", "overfit"), 1);
});

test("a wrong kind is bad usage, and the right ones are listed", async () => {
  for (const option of ["--fail-on", "--alert-on"]) {
    for (const kinds of ["overfitting", "over", "spike,", ""]) {
      const { status, stderr } = await run(["check", "logs", "--follow", `${option}=${kinds}`]);

      assert.equal(status, 2);
      assert.match(
        stderr,
        new RegExp(`${option} needs .*diverged, nonfinite.*overfit.*"${kinds}"`),
      );
    }
  }
  assert.match((await run(["check", "logs", "--alert-on=spike"])).stderr, /only with --follow/);
});

test("a new note that --alert-on names alerts once, under its own kind", async (t) => {
  const server = await serveLogs(t, { old: justNow("loss", ZEROED) }, ["--alert-on", "zero_loss"]);
  const { alerts, updates } = await subscribe(server);

  await until(() => updates.length);
  server.write({ a: justNow("loss", ZEROED), copied: curve("loss", ZEROED) });
  await until(() => alerts.length);
  server.write({ a: justNow("loss", [0, 0], 100), old: justNow("loss", [0, 0], 100) });
  server.write({ last: justNow("loss", WRECK) });
  await until(() => alerts.at(-1).run === "last");

  assert.deepEqual(column(alerts, "kind"), ["zero_loss", "diverged"]);
  assertHas(alerts[0], { run: "a", trial: "a", tag: "loss", step: 60 });
  assert.match(alerts[0].message, /^a: zero_loss at step 60: loss [a-z]/);
});

test("an alert names its kind once", async (t) => {
  const server = await serveLogs(t, { old: justNow("loss", [1]) }, ["--alert-on", "exploding"]);
  const { alerts, updates } = await subscribe(server);

  await until(() => updates.length);
  server.write({ a: justNow("grad_norm", [...Array(20).fill(1), 1000]) });
  await until(() => alerts.length);

  assert.equal(alerts[0].message, "a: exploding at step 20: grad_norm, 1000 (usually 1)");
});

async function follow(t, ...options) {
  const logs = join(tempFolder(t), "logs");
  const job = start(t, ["check", logs, "--follow", "--poll", "0.05", ...options]);

  await until(() => /does not exist/.test(job.output.stderr));
  writeLogs(logs, { a: justNow("loss", ZEROED) });
  return job;
}

test("under --follow, a note that --fail-on names is status 1", async (t) => {
  const { status, stderr } = await (await follow(t, "--fail-on", "zero_loss")).ended;

  assert.equal(status, 1);
  assert.match(stderr, /alert: a: zero_loss/);
});

test("under --follow, a note that only --alert-on names ends nothing", async (t) => {
  const job = await follow(t, "--alert-on", "zero_loss", "--quiet-after", "0.3");
  const { status, stderr } = await job.ended;

  assert.equal(status, 3);
  assert.match(stderr, /alert: a: zero_loss/);
});
