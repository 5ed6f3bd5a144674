// /api/scalars?buckets=N, held against a plain reduction of the points that were written.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertClose, assertHas, column, range, seeded, sum } from "../support/checks.js";
import { run as runCommand } from "../support/command.js";
import { scalar, summaryRecord } from "../support/events.js";
import { NO_POLL, eventually, serveLogs } from "../support/logs.js";
import { T0, curve } from "../support/values.js";

const SMOOTHING = 0.9;

/** Points at uneven steps and times, with gaps, spikes and non-finite values. */
function noisyPoints(seed, count) {
  const random = seeded(seed);
  const points = [];
  let [step, relative, weighted, weights] = [seed, 0, 0, 0];

  while (points.length < count) {
    const value = [NaN, Infinity, -Infinity, 1e6, -1e6][random(400)] ?? random(1000) / 8;
    if (Number.isFinite(value)) {
      weighted = weighted * SMOOTHING + value;
      weights = weights * SMOOTHING + 1;
    }
    points.push({ step, relative, time: T0 + seed + relative, value, smooth: weighted / weights });
    step += random(500) ? 1 + random(3) : 700;
    relative += random(16) / 64;
  }
  return points;
}

function smallestWidth(positions, limit, finest) {
  const [low, high] = [Math.min(...positions), Math.max(...positions)];
  let width = finest;

  while (Math.floor(high / width) - Math.floor(low / width) >= limit) {
    width *= 2;
  }
  return width;
}

function reduce(start, points) {
  const finite = points.filter(({ value }) => Number.isFinite(value));
  const values = column(finite, "value");
  const known = (figure) => (finite.length ? figure : null);
  const countOf = (wanted) => points.filter(({ value }) => Object.is(value, wanted)).length;

  return {
    ...{ start, first_step: points[0].step, last_step: points.at(-1).step, count: points.length },
    ...{ min: known(Math.min(...values)), max: known(Math.max(...values)) },
    ...{ nan: countOf(NaN), pos_inf: countOf(Infinity), neg_inf: countOf(-Infinity) },
    mean: known(sum(values) / finite.length),
    smoothed: known(sum(column(finite, "smooth")) / finite.length),
  };
}

function plainBuckets(points, x, width) {
  const groups = new Map();

  for (const point of points) {
    const start = Math.floor(point[x] / width) * width;
    groups.set(start, groups.get(start) ?? []);
    groups.get(start).push(point);
  }
  return [...groups].map(([start, members]) => reduce(start, members));
}

const RUNS = { a: noisyPoints(11, 5000), b: noisyPoints(300, 1500) };
const LOGS = Object.fromEntries(
  Object.entries(RUNS).map(([run, points]) => [
    run,
    points.map(({ step, time, value }) => summaryRecord(step, [scalar("loss", value)], time)),
  ]),
);

async function checkBuckets(server, parameters) {
  const { x, buckets: limit, from = -Infinity, to = Infinity, last = Infinity } = parameters;
  const query = new URLSearchParams(parameters);
  const reply = await server.get(`scalars?${query}`);
  const chosen = Object.values(RUNS).map((points) =>
    points.filter((point) => point[x] >= from && point[x] <= to).slice(-last),
  );
  const width = smallestWidth(column(chosen.flat(), x), limit, x === "step" ? 1 : 2 ** -20);

  assert.equal(reply.width, width, `${query}: width ${reply.width}, not ${width}`);
  for (const [index, points] of chosen.entries()) {
    const expected = plainBuckets(points, x, width);
    const keys = Object.keys(expected[0]).filter((key) => key !== "smoothed" || parameters.smooth);
    const { buckets } = reply.series[index];

    assert.deepEqual(Object.keys(buckets).sort(), keys.sort());
    for (const key of keys) {
      const tolerance = key === "mean" || key === "smoothed" ? 1e-9 : 0;
      assertClose(buckets[key], column(expected, key), { tolerance, label: `${query}: ${key}` });
    }
  }
}

for (const x of ["step", "time", "relative"]) {
  test(`buckets by ${x} equal the points, on one grid for all runs`, async (t) => {
    const server = await serveLogs(t, LOGS);
    const [from, to] = [RUNS.b[100][x], RUNS.a[4200][x]];

    for (const buckets of [1, 2, 7, 100, 5000]) {
      await checkBuckets(server, { x, buckets });
    }
    await checkBuckets(server, { x, buckets: 3, from, to });
    await checkBuckets(server, { x, buckets: 50, last: 2100 });
    await checkBuckets(server, { x, buckets: 50, from, smooth: SMOOTHING });
    await checkBuckets(server, { x, buckets: 100_000, smooth: SMOOTHING }); // in several windows
  });
}

test("a bucket with no finite point has no figures, and an empty one is left out", async (t) => {
  const server = await serveLogs(t, { ".": [curve("x", [1, 3]), curve("x", [NaN], { step: 7 })] });

  assertHas((await server.one("scalars?buckets=4")).buckets, {
    ...{ start: [0, 6], first_step: [0, 7], count: [2, 1], nan: [0, 1] },
    ...{ min: [1, null], max: [3, null], mean: [2, null] },
  });
  assertHas((await server.one("scalars?buckets=4&from=100")).buckets, { start: [], count: [] });
});

test("edges stay put while a run grows, until the width doubles", async (t) => {
  const server = await serveLogs(t, { ".": curve("loss", range(20)) }, NO_POLL);
  const grid = async () => (await server.one("scalars?buckets=4")).buckets.start;

  assert.deepEqual(await grid(), [0, 8, 16]);
  server.write({ ".": curve("loss", range(12), { step: 20 }) });
  await eventually(grid, [0, 8, 16, 24]);
  server.write({ ".": curve("loss", [1], { step: 32 }) });
  await eventually(grid, [0, 16, 32]);
});

test("the grid is anchored at 0, so negative steps get buckets of their own", async (t) => {
  const server = await serveLogs(t, { ".": curve("loss", range(8), { step: -3 }) });

  assertHas((await server.one("scalars?buckets=3")).buckets, {
    start: [-4, 0, 4],
    count: [3, 4, 1],
  });
  assertHas((await server.one("scalars?buckets=1")).buckets, { count: [3, 5] });
});

test("extreme steps and times are bucketed, less those with no place on the axis", async (t) => {
  const steps = [-(2n ** 63n), 0, 1, 2, 3, 4, 5, 2n ** 63n - 1n];
  const times = [T0, 1e300, -1e300, 5e-324, 1e308, -1e308, NaN, Infinity];
  const server = await serveLogs(t, {
    ".": steps.map((step, index) => summaryRecord(step, [scalar("x", index)], times[index])),
  });

  assert.deepEqual((await server.one("scalars")).points.value, range(8));
  for (const [x, placed] of Object.entries({ step: 8, time: 4, relative: 4 })) {
    for (const limit of [1, 2, 1000]) {
      const { buckets } = await server.one(`scalars?x=${x}&buckets=${limit}`);
      assert.equal(sum(buckets.count), placed, `${x}, ${limit}: ${JSON.stringify(buckets)}`);
      assert.ok(buckets.count.length <= Math.max(limit, 2));
    }
  }
});

test("a smoothed request for the last points leaves later charts as they were", async (t) => {
  const server = await serveLogs(t, { r: curve("loss", range(34_000)) });
  const chart = "scalars?tag=loss&buckets=4&smooth=0.9";

  await server.get("scalars?tag=loss&last=2&smooth=0.9");
  assert.equal(
    await server.text(chart),
    (await runCommand(["get", server.root, `/api/${chart}`])).stdout,
  );
});
