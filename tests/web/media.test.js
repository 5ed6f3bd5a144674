// The stops of a step slider.

import assert from "node:assert/strict";
import { test } from "node:test";
import { standings, stopIndex, toStops } from "../../web/src/model/media.js";

const SERIES = [
  { run: "a", steps: [100, 20, 20, 0] },
  { run: "b", steps: [30, 100] },
];

test("a slider stops once at each step, and stands at the nearest", () => {
  const stops = toStops(SERIES);
  const indexes = [-5, 0, 24, 26, 30, 1e9, undefined].map((step) => stopIndex(stops, step));

  assert.deepEqual(stops, [0, 20, 30, 100]);
  assert.deepEqual(indexes, [0, 0, 1, 2, 2, 3, 3]);
});

test("a run stands at its last point up to a step, and never at a later one", () => {
  assert.deepEqual(standings(SERIES, 20), [{ run: "a", step: 20 }]);
  assert.deepEqual(standings(SERIES, 99), [
    { run: "a", step: 20 },
    { run: "b", step: 30 },
  ]);
});
