// What is clipped from a value axis, and what is not.

import assert from "node:assert/strict";
import { test } from "node:test";
import { describeClip, fitValues } from "../../web/src/model/clip.js";

const course = (path, troubled = false) => ({ path, reach: path, troubled });
const series = (length, valueAt) => Array.from({ length }, (_, i) => valueAt(i));
const falling = series(100, (i) => 10 / (1 + i * i));

test("ordinary curves are never clipped by default", () => {
  const paths = [
    falling,
    series(100, (i) => i * 1e7),
    series(100, (i) => 1.07 ** i),
    series(100, (i) => Number(i === 50)),
    series(100, (i) => (i === 50 ? 0 : 0.9)),
  ];
  for (const path of paths) {
    assert.equal(describeClip(fitValues([course(path)], "extremes")), "");
  }
});

test("a run that explodes for half its life is clipped to its early range", () => {
  const wild = series(40, (i) => 10 ** Math.max(0, i - 21));
  const fit = fitValues([course(falling), course(wild, true)], "extremes");

  assert.deepEqual([fit.values[1], fit.above, fit.below], [10, 1e18, null]);
  assert.equal(describeClip(fit), "Clipped: values reach 1e18");
  assert.equal(fitValues([course(wild, true)], "off").values[1], 1e18);
});

test("a constant with a spike keeps an axis on which the two differ", () => {
  for (const spike of [1000, -1000]) {
    const { values } = fitValues([course([1, 1, spike, 1, 1])], "extremes");
    assert.ok(values.includes(1) && values[0] < values[1] && values[1] - values[0] < 10);
  }
});

test("clipping outliers also drops a steep start", () => {
  const fit = fitValues([course(falling)], "outliers");
  assert.ok(fit.values[1] < 1);
  assert.equal(fit.above, 10);
});

test("a log axis keeps the extremes, and owns up to zero and less", () => {
  assert.deepEqual(fitValues([course([1, 1, 1, 1e30, -2, 1])], "extremes", true), {
    values: [1, 1e30],
    above: null,
    below: -2,
  });
  assert.deepEqual(fitValues([course([0])], "off", true), { values: null, above: null, below: 0 });
});
