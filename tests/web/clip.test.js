// What is clipped from a value axis, and what is not.

import assert from "node:assert/strict";
import { test } from "node:test";
import { describeClip, fitValues, withRange } from "../../web/src/model/clip.js";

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

const ofTag = (path, troubled) => ({ ...course(path, troubled), tag: "x" });
const healthy = ofTag(series(100, (i) => 0.5 + 2.5 * 0.9 ** i));

/** Falls from 3, rises to `peak` over ten points from `onset`, and stays there. */
function blowUp(peak, onset) {
  const rise = (i) => Math.min(Math.max(i - onset, 0) / 10, 1);
  return series(100, (i) => (3 * 0.95 ** Math.min(i, onset)) ** (1 - rise(i)) * peak ** rise(i));
}

test("a run that blows up and stays finite leaves the others most of the axis", () => {
  for (const peak of [55, 1e4, 1e30]) {
    for (const onset of [0, 10, 50, 85]) {
      for (const mode of ["extremes", "outliers"]) {
        const { values, above } = fitValues([healthy, ofTag(blowUp(peak, onset), true)], mode);
        assert.ok(values[1] < 4 && values[0] <= 0.51, `${peak} from ${onset}: ${values}`);
        assert.equal(above, peak);
      }
    }
  }
});

test("so does a vast one that no rule reported, and one on a log axis", () => {
  assert.ok(fitValues([healthy, ofTag(blowUp(1e4, 10))], "extremes").values[1] < 4);
  assert.ok(fitValues([healthy, ofTag(blowUp(1e30, 10), true)], "extremes", true).values[1] < 10);
  assert.equal(fitValues([healthy, ofTag(blowUp(55, 10), true)], "extremes", true).above, null);
});

test("a lone blow-up, a higher setting, a longer run and the best reward are not clipped", () => {
  const warmUp = (rate) => series(100, (i) => (rate * Math.min(i + 1, 10)) / 10);
  const charts = [
    [ofTag(blowUp(55, 50), true)],
    [ofTag(warmUp(1e-4)), ofTag(warmUp(1), true)],
    [
      ofTag([1e-9]),
      ofTag(
        series(100, (i) => 1e-9 + i / 1e5),
        true,
      ),
    ],
    [ofTag(series(100, () => 1e-4)), ofTag(series(100, (i) => 1e-4 + i))],
    [ofTag(series(100, (i) => 20 - i / 10)), ofTag(series(100, (i) => 20 + 5 * i))],
  ];
  for (const courses of charts) {
    assert.equal(describeClip(fitValues(courses, "extremes")), "");
  }
});

test("growth for the better is never clipped, even in a run that then diverged", () => {
  const poor = ofTag(series(100, (i) => 10 + 0.3 * i));
  const best = ofTag(
    series(95, (i) => 0.1 + 5 * i),
    true,
  );
  const late = ofTag(series(100, (i) => (i < 98 ? 1 : 5000)));
  const fit = (better, mode, ...courses) =>
    fitValues(
      courses.map((one) => ({ ...one, better })),
      mode,
    );

  assert.equal(fit("higher", "extremes", poor, best).above, null);
  assert.equal(fit("higher", "extremes", poor, late).above, null);
  assert.ok(fit("higher", "outliers", poor, best).values[1] > 450);
  assert.equal(fit("lower", "extremes", poor, best).above, 470.1);
});

test("a chosen range owns up to what lies outside it", () => {
  const fit = { values: [1, 5], above: 100, below: null };

  assert.deepEqual(withRange(fit, [2, 200]), { values: [2, 200], above: null, below: 1 });
  assert.deepEqual(withRange(fit, [2, Infinity]), { values: [2, 5], above: 100, below: 1 });
  assert.deepEqual(withRange(fit, [-1, 3], true), { values: [1, 3], above: 100, below: null });
});
