// Which points count when a folder holds resumed runs or concurrent writers.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertClose, assertHas, column, range, seeded } from "../support/checks.js";
import { startRecord } from "../support/events.js";
import { NO_POLL, assertLikeFresh, eventually, serveLogs } from "../support/logs.js";
import { T0, curve, floats } from "../support/values.js";

const LATER = T0 + 100;

const RESUMED = {
  "tfevents.1": curve("loss", [10, 11, 999, NaN, 14]),
  "tfevents.2": curve("loss", [22, 23], { step: 2, time: LATER }),
};

async function steps(server, query = "") {
  return (await server.one(`scalars?${query}`)).points.step;
}

async function restarts(server) {
  return (await server.one("runs")).restarts;
}

test("a later segment supersedes an earlier one from its own first step on", async (t) => {
  const server = await serveLogs(t, RESUMED);

  assert.deepEqual(await server.values(), { ".": [10, 11, 22, 23] });
  assertHas(await server.one("runs"), { last_step: 3, restarts: [{ step: 2, time: LATER }] });
});

test("superseded points are out of statistics and health, and stay readable", async (t) => {
  const server = await serveLogs(t, RESUMED);

  assertHas(await server.one("series"), { count: 4, superseded: 3, max: 23, mean: 16.5, nan: 0 });
  assertHas(await server.one("health"), { state: "ok", findings: [] });
  assertHas((await server.one("scalars?buckets=1")).buckets, { count: [4], max: [23] });
  assert.deepEqual(await server.list("nonfinite"), []);

  assertHas(await server.get("status"), { points: 7 });
  assertHas((await server.one("scalars?superseded=true")).points, { value: [999, "NaN", 14] });
  assertHas((await server.one("scalars?superseded=true&buckets=1")).buckets, { max: [999] });
  assertHas((await server.one("nonfinite?superseded=true")).spans[0], { first_step: 3 });
});

test("last= and smoothing run across a resume, and pass over superseded points", async (t) => {
  const server = await serveLogs(t, RESUMED);
  const { points } = await server.one("scalars?last=3&smooth=0.5");

  assert.deepEqual(points.value, [11, 22, 23]);
  assertClose(points.smoothed, [16 / 1.5, 30 / 1.75, 38 / 1.875]);
});

test("a series' figures can be had for a range, a segment, or the superseded points", async (t) => {
  const server = await serveLogs(t, RESUMED);
  const figures = {
    "from=1&to=2": { count: 2, superseded: 1, first_step: 1, last_step: 2, last: 22, mean: 16.5 },
    "x=relative&from=100": { count: 2, superseded: 0, min: 22, step_of_min: 2 },
    "last=3": { count: 3, first_step: 1, min: 11, last: 23 },
    "from=50": { count: 0, first_step: null, last: null, last_finite: null, mean: null },
    "superseded=true": { count: 3, max: 999, nan: 1, last: 14, last_finite: 14 },
  };

  for (const [query, expected] of Object.entries(figures)) {
    assertHas(await server.one(`series?${query}`), expected);
  }

  const [older, newer] = await server.list("series?split=true");
  assertHas(older, { segment: 0, count: 2, superseded: 3, last: 11 });
  assertHas(newer, { segment: 1, count: 2, superseded: 0, last: 23 });
});

test("split=true gives an entry per segment, oldest first whatever the files' names", async (t) => {
  const server = await serveLogs(t, {
    "tfevents.a": RESUMED["tfevents.2"],
    "tfevents.b": RESUMED["tfevents.1"],
  });
  const entries = await server.list("scalars?split=true");

  assert.deepEqual(column(entries, "segment"), [0, 1]);
  assertHas(entries[0].points, { value: [10, 11] });
  assertHas(entries[1].points, { value: [22, 23] });
});

test("a rerun supersedes everything, but only of the tags that it logs", async (t) => {
  const server = await serveLogs(t, {
    "tfevents.1": [curve("loss", range(3000)), curve("acc", [1, 2])],
    "tfevents.2": curve("loss", [5, 6], { time: T0 + 5000 }),
  });

  assertHas(await server.one("series?tag=loss"), { count: 2, superseded: 3000 });
  assertHas(await server.one("series?tag=acc"), { count: 2, superseded: 0 });
});

test("a later resume from further back cuts every segment before it", async (t) => {
  const server = await serveLogs(t, {
    "tfevents.1": curve("loss", [10, 11, 12, 13, 14]),
    "tfevents.2": curve("loss", [23, 24], { step: 3, time: LATER }),
    "tfevents.3": curve("loss", [31, 32], { step: 1, time: LATER + 100 }),
  });

  assert.deepEqual(await server.values(), { ".": [10, 31, 32] });
  assert.deepEqual(column(await restarts(server), "step"), [3, 1]);
});

test("a resume of many tags and kinds is one restart", async (t) => {
  const records = (when) => [
    curve("loss", [1, 2], when),
    curve("w", Array(2).fill([1, 2]), { ...when, as: floats }),
  ];
  const server = await serveLogs(t, {
    "tfevents.1": records({}),
    "tfevents.2": records({ step: 1, time: LATER }),
  });

  assert.deepEqual(await restarts(server), [{ step: 1, time: LATER }]);
  assert.deepEqual(column((await server.one("histograms")).histograms, "time"), [
    T0,
    LATER,
    LATER + 1,
  ]);
});

test("a run that goes on where it stopped has no restart", async (t) => {
  const server = await serveLogs(t, {
    "tfevents.1": curve("loss", [1, 2]),
    "tfevents.2": [startRecord(2, LATER), curve("loss", [3], { step: 2, time: LATER })],
  });

  assert.deepEqual(await steps(server), [0, 1, 2]);
  assert.deepEqual(await restarts(server), []);
});

test("a START supersedes every older segment of its run, from its step on", async (t) => {
  const records = [curve("loss", range(5)), curve("acc", range(5))];
  const server = await serveLogs(t, {
    "purged/tfevents.1": records,
    "purged/tfevents.2": startRecord(3, LATER),
    "purged/below": records,
  });

  assert.deepEqual(column(await server.list("series"), "count"), [3, 3, 5, 5]);
  assert.deepEqual(column(await server.list("runs"), "restarts"), [[{ step: 3, time: LATER }], []]);
});

test("a START inside a file begins new segments", async (t) => {
  const server = await serveLogs(t, {
    ".": [
      curve("loss", [10, 11, 12]),
      startRecord(1, LATER),
      curve("loss", [21], { step: 1, time: LATER }),
    ],
  });

  assert.deepEqual(await server.values(), { ".": [10, 21] });
  assert.equal((await server.list("scalars?split=true")).length, 2);
  assertHas(await server.one("runs"), { restarts: [{ step: 1, time: LATER }], notices: [] });
});

test("equal times supersede nothing", async (t) => {
  const records = curve("loss", [1, 2, 3]);
  const server = await serveLogs(t, {
    "start/tfevents.1": records,
    "start/tfevents.2": startRecord(0, T0 + 2),
    "point/tfevents.1": records,
    "point/tfevents.2": curve("loss", [4], { time: T0 + 2 }),
  });

  assert.deepEqual(await server.values(), { start: [1, 2, 3], point: [1, 2, 3, 4] });
});

test("segments that overlap in time both count", async (t) => {
  const server = await serveLogs(t, {
    "tfevents.1": curve("loss", [10, 11, 12]),
    "tfevents.2": [startRecord(0, T0 + 0.5), curve("loss", [20, 21], { time: T0 + 0.5 })],
  });

  assert.deepEqual(await server.values(), { ".": [10, 11, 12, 20, 21] });
  assertHas(await server.one("runs"), { restarts: [], notices: [] });
});

test("inside a segment every point counts, and steps that go back get a notice", async (t) => {
  const first = curve("loss", [1, 2, 3], { step: 5 });
  const server = await serveLogs(t, {
    ".": [first, curve("loss", [4, 5], { step: 6, time: LATER })],
  });
  const run = await server.one("runs");

  assert.deepEqual(await steps(server), [5, 6, 7, 6, 7]);
  assert.deepEqual(await steps(server, "from=6&to=6"), [6, 6]);
  assertHas(run, { state: "ok", restarts: [] });
  assertHas(run.notices[0], { kind: "steps", offset: first.length });
  assert.match(run.notices[0].message, /"loss", from 7 to 6/);
});

test("what looked like a resume is undone when the older writer writes again", async (t) => {
  const server = await serveLogs(t, { "tfevents.1": curve("loss", [10, 11]) }, NO_POLL);

  server.write({ "tfevents.2": curve("loss", [20, 21], { time: LATER }) });
  await eventually(server.values, { ".": [20, 21] });
  server.write({ "tfevents.1": curve("loss", [12], { step: 2, time: LATER + 2 }) });
  await eventually(server.values, { ".": [10, 11, 12, 20, 21] });
  await assertLikeFresh(t, server);
});

/** Files of one segment each, some after a START, that follow and overlap each other at random. */
function randomSegments(random) {
  return range(2 + random(5)).map((index) => ({
    values: range(1 + random(8), 100 * index),
    step: random(10),
    time: T0 + random(30),
    tag: ["acc", "loss"][random(2)],
    hasStart: !random(3),
  }));
}

/** Such a file may be put after the other whatever its clock says, which writers.test.js covers. */
function mayContinue(later, { values, step, time, tag }) {
  const gap = later.step - (step + values.length - 1);
  return later.tag === tag && gap > 0 && gap <= 2 && later.time < time + values.length;
}

const trustsClocks = (segments) => !segments.some((a) => segments.some((b) => mayContinue(a, b)));

/** A file of one step replaces that step alone, unless it begins with a START. */
function hides({ values, step, hasStart }, earlierStep) {
  return values.length === 1 && !hasStart ? earlierStep === step : earlierStep >= step;
}

/** The rules, applied pair by pair. */
function survivors(segments) {
  return segments.flatMap(({ values, step, time, tag }) => {
    const later = segments.filter((other) => other.time > time + values.length - 1);
    const cutters = later.filter((other) => other.tag === tag || other.hasStart);
    return values.filter((_, index) => !cutters.some((other) => hides(other, step + index)));
  });
}

test("random folders keep the points that the rules say", async (t) => {
  const random = seeded(5);
  const runs = range(140)
    .map(() => randomSegments(random))
    .filter(trustsClocks);
  const files = runs.flatMap((segments, run) =>
    segments.map(({ values, step, time, tag, hasStart }, index) => [
      `${run}/tfevents.${index}`,
      [...(hasStart ? [startRecord(step, time)] : []), curve(tag, values, { step, time })],
    ]),
  );
  const served = await (await serveLogs(t, Object.fromEntries(files))).values();

  assert.ok(runs.length >= 80, `${runs.length} runs`);
  for (const [run, segments] of runs.entries()) {
    const kept = served[run].sort((a, b) => a - b);
    assert.deepEqual(kept, survivors(segments), JSON.stringify({ kept, segments }));
  }
});

test("last= does not change how many points are superseded", async (t) => {
  const server = await serveLogs(t, {
    "tfevents.1": curve("loss", [1, 1, 1, 1, 1, 1]),
    "tfevents.2": curve("loss", [2, 2], { time: T0 + 100 }),
  });

  for (const last of [1, 2, 9]) {
    assertHas(await server.one(`series?last=${last}`), { superseded: 6 });
  }
});
