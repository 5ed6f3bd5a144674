// The verdict on non-finite values, and whether a run is active. Damage has a file of its own.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHas, column } from "../support/checks.js";
import { histogram, scalar, startRecord, summaryRecord } from "../support/events.js";
import { NO_POLL, eventually, serveLogs } from "../support/logs.js";
import { T0, atStep, curve, floats } from "../support/values.js";

const [MINUTE, HOUR, DAY] = [60, 3600, 86400];

const ago = (seconds) => Math.floor(Date.now() / 1000) - seconds;
const finite = (count) => Array(count).fill(1);

/** A run whose events are this many seconds old. */
function aged(...ages) {
  return ages.map((age, step) => summaryRecord(step, [scalar("x", 1)], ago(age)));
}

async function byRun(server, route, key) {
  return Object.fromEntries((await server.list(route)).map((run) => [run.name, run[key]]));
}

/** A behaviour, a tag, its values, whether its run is active, and the finding's severity and step. */
// prettier-ignore
const RULES = [
  ["one non-finite loss at the end is an error", "train/loss", [1, 2, NaN], true, "error", 2],
  ["a loss is known in any case", "ValLOSS", [1, -Infinity], true, "error", 1],
  ["a loss that was never finite is an error", "loss", [NaN], true, "error", 0],
  ["a loss that recovered is a warning", "loss", [1, NaN, 1, NaN, NaN, 1], false, "warning", 1],
  ["two overflows in an active run are a warning", "grad", [1, Infinity, NaN], true, "warning", 1],
  ["three overflows in a row are an error", "grad", [1, NaN, Infinity, NaN], true, "error", 1],
  ["three overflows with a gap are a warning", "grad", [1, NaN, 1, NaN, NaN], true, "warning", 1],
  ["one overflow that a quiet run ends in is an error", "grad", [1, 1, NaN], false, "error", 2],
  ["a metric that was never finite is a warning", "auc", [NaN, NaN, NaN], false, "warning", 0],
  ["trouble is traced across lulls of 10", "loss", [1, NaN, ...finite(10), NaN, ...finite(10), NaN], true, "error", 1],
  ["trouble is not traced across a lull of 11", "loss", [1, NaN, ...finite(11), NaN], true, "error", 13],
  ["trouble is traced through thousands of points", "loss", [...finite(1500), ...Array(3000).fill(NaN)], false, "error", 1500],
];

for (const [behaviour, tag, values, active, severity, step] of RULES) {
  test(behaviour, async (t) => {
    const time = active ? ago(values.length) : T0;
    const server = await serveLogs(t, { ".": curve(tag, values, { time }) });
    const { ok, runs } = await server.get("health");
    const isError = severity === "error";

    assert.equal(ok, !isError);
    assert.equal(runs[0].findings.length, 1);
    assertHas(runs[0].findings[0], { kind: "nonfinite", severity, tag, step, time: time + step });
    assertHas(runs[0], {
      active,
      state: isError ? "diverged" : "warning",
      first: isError ? runs[0].findings[0] : null,
    });
  });
}

test("a finding has the bad value, and the finite one before it", async (t) => {
  const server = await serveLogs(t, {
    ".": [curve("loss/a", [0.5, 0.1, -Infinity, 7, NaN]), curve("loss/b", [NaN], { step: 9 })],
  });
  const { findings } = await server.one("health");

  assertHas(findings[0], { step: 2, value: "-Infinity", previous: 0.1 });
  assert.equal(findings[0].message, "-Inf (was 0.1); non-finite for good from step 4");
  assertHas(findings[1], { value: "NaN", previous: null });
});

test("histograms and tensors are judged too, saying only what was recorded", async (t) => {
  const proto = { min: 0, max: 1, limits: [1], counts: [4] };
  const server = await serveLogs(t, {
    ".": [
      atStep(0, floats("t", [1, 2]), histogram("h", proto)),
      atStep(1, floats("t", [1, NaN, NaN, Infinity]), histogram("h", { ...proto, sum: NaN })),
    ],
  });
  const { findings } = await server.one("health");

  assertHas(findings[0], { tag: "t", severity: "error", step: 1, value: null });
  assert.equal(findings[0].message, "3 of 4 values non-finite: 2 NaN, 1 +Inf");
  assertHas(findings[1], { tag: "h", severity: "error", step: 1 });
  assert.match(findings[1].message, /count not recorded/);
});

test("findings are in time order, then file order, and first is the earliest error", async (t) => {
  const server = await serveLogs(t, {
    ".": [
      curve("a-loss", [NaN], { time: T0 + 50 }),
      curve("blip", [NaN, 1]),
      atStep(9, scalar("z-loss", NaN), scalar("b-loss", NaN)),
      atStep(9, scalar("m-loss", NaN)),
    ],
  });
  const { first, findings } = await server.one("health");

  assert.deepEqual(column(findings, "tag"), ["blip", "z-loss", "b-loss", "m-loss", "a-loss"]);
  assert.equal(first.tag, "z-loss");
});

test("a restart from the bad step or before turns an error into a warning", async (t) => {
  const resumedAt = (run, step) => ({
    [`${run}/tfevents.1`]: [curve("val_loss", [1, 1, NaN, NaN]), curve("lr", finite(5))],
    [`${run}/tfevents.2`]: curve("lr", [1, 1], { step, time: T0 + 100 }),
  });
  const server = await serveLogs(t, { ...resumedAt("at", 2), ...resumedAt("after", 3) });

  assert.deepEqual(await byRun(server, "health", "state"), { at: "warning", after: "diverged" });
});

test("the verdict follows a run as it diverges and is resumed", async (t) => {
  const server = await serveLogs(t, { ".": curve("loss", [1, 2]) }, NO_POLL);
  const states = async () => [(await server.one("health")).state, (await server.one("runs")).state];

  server.write({ ".": curve("loss", [NaN], { step: 2 }) });
  await eventually(states, ["diverged", "diverged"]);
  server.write({ "tfevents.2": startRecord(1, T0 + 100) });
  await eventually(states, ["ok", "ok"]);
});

test("fail=true gives 503 if a chosen run has diverged, on whatever page", async (t) => {
  const server = await serveLogs(t, {
    fine: curve("loss", [1]),
    shaky: curve("loss", [NaN, 1]),
    wrecked: curve("loss", [NaN]),
  });

  assertHas(await server.get("health"), { ok: false });
  assertHas(await server.get("health?fail=true", 503), { ok: false });
  assertHas(await server.get("health?fail=true&limit=1", 503), { ok: false });
  assertHas(await server.get("health?fail=true&run=fine&run=shaky"), { ok: true });
});

test("a tag filter picks runs, and hides nothing of their verdicts", async (t) => {
  const server = await serveLogs(t, {
    other: curve("accuracy", [1]),
    wrecked: [curve("loss", [1, NaN]), curve("lr", [1, 1])],
  });
  const whole = await server.get("health?run=wrecked");

  assert.deepEqual(await server.get("health?fail=true&tag=lr", 503), whole);
  assert.deepEqual(await server.get("health?tag_glob=l[r]"), whole);
  assertHas(await server.one("runs?tag=lr"), { name: "wrecked", state: "diverged" });
  assertHas(await server.get("health?fail=true&tag=accuracy"), { ok: true });
});

test("--ignore leaves tags out of the verdict, but not out of the data", async (t) => {
  const logs = { ".": ["aux/a/loss", "old_loss", "loss"].map((tag) => curve(tag, [NaN])) };
  const server = await serveLogs(t, logs, ["--ignore", "aux/*", "--ignore", "old_loss"]);

  assert.deepEqual(column((await server.one("health")).findings, "tag"), ["loss"]);
  assert.equal((await server.list("nonfinite")).length, 3);
});

test("a run is active for 10 minutes, or three times its longest pause, at most a day", async (t) => {
  const server = await serveLogs(t, {
    recent: aged(8 * MINUTE),
    stale: aged(12 * MINUTE),
    hourly: aged(3.5 * HOUR, 2.5 * HOUR),
    "hourly-stale": aged(4.5 * HOUR, 3.5 * HOUR),
    weekly: aged(7 * DAY, 23 * HOUR),
    "weekly-stale": aged(7 * DAY, 25 * HOUR),
  });

  for (const route of ["health", "runs"]) {
    const active = (await server.list(route)).filter((run) => run.active);
    assert.deepEqual(column(active, "name"), ["hourly", "recent", "weekly"]);
  }
});

test("--quiet-after sets how recent is recent, in any unit", async (t) => {
  const logs = { recent: aged(100 * MINUTE), stale: aged(DAY, 140 * MINUTE) };

  for (const duration of ["7200", "7200s", "120m", "2h"]) {
    const server = await serveLogs(t, logs, ["--quiet-after", duration]);
    assert.deepEqual(await byRun(server, "health", "active"), { recent: true, stale: false });
  }
});

test("a run goes quiet by the clock alone, which makes its last overflow an error", async (t) => {
  const logs = { ".": curve("grad", [1, NaN], { time: Date.now() / 1000 - 1 }) };
  const server = await serveLogs(t, logs, ["--quiet-after", "0.5", ...NO_POLL]);

  await eventually(() => byRun(server, "health", "state"), { ".": "diverged" });
});

test("an event over a minute ahead makes no run active, and gets a notice", async (t) => {
  const server = await serveLogs(t, { near: aged(-30), far: aged(DAY, -HOUR) });
  const [far, near] = await server.list("runs");

  assertHas(near, { active: true, notices: [] });
  assertHas(far, { active: false, state: "ok" });
  assert.deepEqual(column(far.notices, "kind"), ["clock"]);
});
