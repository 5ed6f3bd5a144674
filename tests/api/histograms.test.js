// /api/histograms, for both of the encodings that writers use.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertClose, assertHas, column, range, sum } from "../support/checks.js";
import { histogram } from "../support/events.js";
import { serveLogs } from "../support/logs.js";
import { T0, atStep, curve, floats, histogramRows } from "../support/values.js";

const UNKNOWN_COUNTS = { nan: null, pos_inf: null, neg_inf: null };
const FINITE = { has_nonfinite: false, nan: 0, pos_inf: 0, neg_inf: 0 };

const PROTO = {
  min: -0.5,
  max: 2.5,
  sum: 9,
  limits: [-1, 0, 1, 2, 3, 4],
  counts: [0, 2, 0, 3, 1, 0],
};

/** Rows for buckets that touch. */
function rows(edges, counts) {
  return counts.map((count, index) => [edges[index], edges[index + 1], count]);
}

async function histograms(server, query = "") {
  return (await server.one(`histograms?${query}`)).histograms;
}

test("a HistogramProto loses its empty end buckets, and ends at its min and max", async (t) => {
  const server = await serveLogs(t, { ".": atStep(3, histogram("w", PROTO)) });
  const expected = {
    ...{ step: 3, time: T0 + 3, count: 6, min: -0.5, max: 2.5, unbinned: 0, ...FINITE },
    ...{ edges: [-0.5, 0, 1, 2, 2.5], counts: [2, 0, 3, 1] },
  };

  assert.deepEqual(await server.list("histograms"), [
    { run: ".", tag: "w", kind: "histogram", histograms: [expected] },
  ]);
  assertHas(await server.one("series"), { min: -0.5, max: 2.5, mean: 1.5, nonfinite: 0 });
});

test("TensorFlow 2's rows keep their edges, and leave the mean unknown", async (t) => {
  const server = await serveLogs(t, {
    ".": atStep(0, histogramRows("w", rows([-1, 0.5, 2, 3.5], [4, 0, 1]))),
  });

  assertHas((await histograms(server))[0], {
    ...{ count: 5, min: -1, max: 3.5, unbinned: null, ...FINITE },
    ...{ edges: [-1, 0.5, 2, 3.5], counts: [4, 0, 1] },
  });
  assertHas(await server.one("series"), { kind: "histogram", min: -1, max: 3.5, mean: null });
});

test("a non-finite min, max, sum or edge is flagged, and its counts are never guessed", async (t) => {
  const server = await serveLogs(t, {
    ".": [
      histogram("w", PROTO),
      histogram("w", { ...PROTO, min: NaN, max: NaN, sum: NaN, num: 13 }),
      histogram("w", { ...PROTO, max: Infinity }),
      histogram("w", { ...PROTO, min: -100, sum: NaN }),
      histogramRows("w", rows([NaN, NaN, NaN], [0, 0])),
    ].map((value, step) => atStep(step, value)),
  });
  const [, ...bad] = await histograms(server);

  assert.equal(bad.length, 4);
  for (const each of bad) {
    assertHas(each, { has_nonfinite: true, ...UNKNOWN_COUNTS });
  }
  assertHas(bad[0], { count: 13, unbinned: 7, min: "NaN", edges: ["NaN", 0, 1, 2, "NaN"] });
  assertHas(await server.one("series"), { nonfinite: 4, min: -0.5, max: 2.5, ...UNKNOWN_COUNTS });
});

test("empty and lopsided histograms still have one more edge than counts", async (t) => {
  const server = await serveLogs(t, {
    ".": [
      histogram("w", { min: 0, max: 0, limits: [], counts: [] }),
      histogram("w", { min: 0, max: 0, limits: [1, 2], counts: [0, 0] }),
      histogram("w", { min: 0, max: 5, limits: [1], counts: [1, 2, 3] }),
      histogram("w", { min: 0, max: 5, limits: [1, Number.MAX_VALUE, Infinity], counts: [1, 2] }),
      histogram("w", { min: 7, max: 7, limits: [8], counts: [4] }),
      histogramRows("w", []),
    ].map((value, step) => atStep(step, value)),
  });

  for (const query of ["", "bins=3"]) {
    const all = await histograms(server, query);
    assertClose(column(all, "counts").map(sum), [0, 0, 6, 3, 4, 0]);
    for (const { edges, counts, has_nonfinite } of all) {
      assert.deepEqual([edges.length, has_nonfinite], [counts.length + 1, false]);
    }
  }
});

test("steps=N thins evenly, but keeps the first, the last and the first non-finite", async (t) => {
  const values = (badSteps) => range(101).map((step) => [0, badSteps.includes(step) ? NaN : 1]);
  const server = await serveLogs(t, {
    ".": [
      curve("fine", values([]), { as: floats }),
      curve("bad", values([37, 38]), { as: floats }),
    ],
  });
  const steps = {
    "tag=fine&steps=5": [0, 25, 50, 75, 100],
    "tag=fine&steps=2": [0, 100],
    "tag=fine&steps=3&from=10&to=20": [10, 15, 20],
    "tag=fine&steps=500": range(101),
    "tag=fine&last=2": [99, 100],
    "tag=bad&steps=4": [0, 37, 50, 100],
    "tag=bad&steps=1": [0, 37, 100],
  };

  for (const [query, expected] of Object.entries(steps)) {
    assert.deepEqual(column(await histograms(server, query), "step"), expected, query);
  }
});

test("bins=N spreads a series over shared edges, and conserves each count", async (t) => {
  const server = await serveLogs(t, {
    ".": [
      atStep(0, histogramRows("w", rows([0, 4], [8]))),
      atStep(1, histogram("w", { min: 3, max: 8, limits: [5, 9], counts: [2, 3] })),
    ],
  });
  const check = async (query, edges, counts) => {
    const all = await histograms(server, query);
    assert.deepEqual(column(all, "edges"), [edges, edges], query);
    assertClose(column(all, "counts").flat(), counts.flat(), { label: query });
  };

  await check("bins=1", [0, 8], [8, 5]);
  await check("bins=4", [0, 2, 4, 6, 8], [4, 4, 0, 0, 0, 1, 2, 2]);
  await check("bins=2&low=2&high=4", [2, 3, 4], [6, 2, 0, 5]);
  await check("bins=2&low=-8", [-8, 0, 8], [0, 8, 0, 5]);
  await check("bins=2&high=16", [0, 8, 16], [8, 0, 5, 0]);
});

test("bins=N spans the finite edges of a series that always holds an infinity", async (t) => {
  const masked = { min: -Infinity, max: 4, sum: -Infinity, limits: [1, 2, 3, 5] };
  const server = await serveLogs(t, {
    ".": atStep(0, histogram("attention", { ...masked, counts: [0, 1, 2, 3] })),
  });
  const [{ edges, counts }] = await histograms(server, "bins=3");

  assert.ok(edges[0] <= 2 && edges[3] === 4, `edges ${edges}`);
  assertClose(sum(counts), 6);
});
