// The small pictures beside findings and layers.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  describeSketch,
  histogramSketch,
  layOutSketch,
  paceSketch,
  scalarSketch,
} from "../../web/src/model/sketch.js";
import { range } from "../support/checks.js";

/** A sketch of values a step apart, each in a bucket of its own. */
function sketchOf(values) {
  const steps = range(values.length);
  const finite = values.map((value) => (Number.isNaN(value) ? null : value));
  const none = values.map(() => 0);
  const buckets = { first_step: steps, last_step: steps, count: values.map(() => 1) };
  const bad = { nan: finite.map((value) => Number(value === null)), pos_inf: none, neg_inf: none };
  return scalarSketch({ buckets: { ...buckets, ...bad, min: finite, mean: finite, max: finite } });
}

test("a NaN breaks the line and is marked, as is the finding's step", () => {
  const { line, bad, marker } = layOutSketch(sketchOf([1, 2, NaN, NaN, 3]), 2);

  assert.equal(line, "M0.0 100.0L25.0 50.0h0M100.0 0.0h0");
  assert.equal(bad, "M50 0H75");
  assert.match(marker, /^M50 /);
});

test("an explosion gets a log scale, but a warm-up and negative values do not", () => {
  assert.equal(describeSketch(sketchOf([3, 2, 1, 1e6, 1e6])), "log scale");
  assert.equal(sketchOf([1e-9, 0.5, 1, 0.7, 0.4]).log, false);
  assert.equal(sketchOf([-1, 2, 1e6]).log, false);
});

test("no values are too few, too alike or too far apart to draw", () => {
  for (const values of [[1], [0, 0], [NaN], [-1.7e308, 1.7e308], [5e-324, 5e-324, 1.7e308]]) {
    assert.doesNotMatch(Object.values(layOutSketch(sketchOf(values), 0)).join(), /NaN|Infinity/);
  }
});

test("a dead layer's picture says where its flat line is", () => {
  const zeros = (step) => ({ step, min: 0, max: 0, edges: [0, 0], counts: [8] });
  assert.equal(describeSketch(histogramSketch([zeros(0), zeros(9)])), "flat at 0");
});

test("time per step shows a slowdown, and not a pause", () => {
  const first_step = range(161);
  const start = first_step.map((step) => step + 2 * Math.max(step - 80, 0) + (step > 22 ? 900 : 0));
  const { points, range: axis } = paceSketch({ buckets: { start, first_step } });

  assert.deepEqual(axis, [0, 3]);
  assert.ok(points.every(({ step, values }) => values[1] === (step < 80 ? 1 : 3)));
  assert.deepEqual(paceSketch({ buckets: { start: [5], first_step: [0] } }).points, []);
});
