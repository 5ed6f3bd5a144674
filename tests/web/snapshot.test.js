// The arithmetic of an exported page on reduced data, which no server can be asked to confirm.

import assert from "node:assert/strict";
import { test } from "node:test";
import { fillBuckets, fitWidth } from "../../web/src/snapshot/buckets.js";
import { inRange, joinSpans, smoothed, toStretches } from "../../web/src/snapshot/curves.js";
import { equalEdges, finiteRange, rebin } from "../../web/src/snapshot/bins.js";
import { thin } from "../../web/src/snapshot/thin.js";
import { assertClose, assertHas, range, sum } from "../support/checks.js";

/** Steps 0 to 3, a NaN at 4, and steps 5 to 7, a second apart. */
const REDUCED = toStretches({
  stretches: {
    first_step: [0, 4, 5],
    last_step: [3, 4, 7],
    first_time: [100, 104, 105],
    last_time: [103, 104, 107],
    count: [4, 1, 3],
    nan: [0, 1, 0],
    pos_inf: [0, 0, 0],
    neg_inf: [0, 0, 0],
    min: [1, null, -5],
    max: [3, null, 30],
    mean: [2, null, 9],
  },
});

test("a range takes the stretches that reach into it", () => {
  const within = (x, bounds) => inRange(REDUCED, { x, range: bounds, runStart: 100 });

  assert.deepEqual(within("step", [2, 4.5]), { indexes: [0, 1], places: [3, 4] });
  assert.deepEqual(within("relative", [4, 5]), { indexes: [1, 2], places: [4, 5] });
  assert.deepEqual(within("time", [108, 200]).indexes, []);
});

test("a bucket weighs its stretches by their finite points", () => {
  const chosen = { stretches: REDUCED, indexes: [0, 1, 2], places: [0, 4, 5] };
  const buckets = fillBuckets(chosen, fitWidth([chosen], "step", 1));

  assertHas(buckets, { start: [0], last_step: [7], count: [8], nan: [1], min: [-5], max: [30] });
  assertClose(buckets.mean, [5]);
});

test("a stretch is smoothed like that many points at its mean", () => {
  const value = [2, 2, 2, 2, "NaN", 9, 9, 9];
  const exact = smoothed(toStretches({ points: { step: range(8), time: range(8), value } }), 0.6);

  assertClose(smoothed(REDUCED, 0.6), [2, null, sum(exact.slice(5)) / 3], { tolerance: 0.01 });
});

test("spans join across neighbours, and end at a finite stretch", () => {
  const parts = [0, 2, 1, 0, 3].map((count, i) => ({ first_step: i, last_step: i, count }));

  assert.deepEqual(joinSpans(parts), [
    { first_step: 1, last_step: 2, count: 3 },
    { first_step: 4, last_step: 4, count: 3 },
  ]);
});

test("thinning keeps the ends and the first bad point", () => {
  assert.deepEqual(
    thin(range(101), 4, (point) => point >= 7),
    [0, 7, 50, 100],
  );
});

test("shared bins cover a bad point's extremes only if it counted its bad values apart", () => {
  const sound = { count: 2, min: 0, max: 1, edges: [0, 1], has_nonfinite: false, nan: null };
  const bad = { count: 3, min: -5, max: 9, edges: [-5, 9], has_nonfinite: true };

  assert.deepEqual(finiteRange([sound, { ...bad, nan: 1 }]), [-5, 9]);
  assert.deepEqual(finiteRange([sound, { ...bad, nan: null }]), [0, 1]);
});

test("rebinning conserves the count, over the widest range and with lost edges", () => {
  const histogram = { edges: ["NaN", -1.7e308, 1.7e308, "Infinity"], counts: [1, 8, 2] };

  assertClose(rebin(histogram, equalEdges([-1.7e308, 1.7e308], 4)).counts, [3, 2, 2, 4]);
});
