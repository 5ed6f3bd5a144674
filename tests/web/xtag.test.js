// A rising tag as the x axis.

import assert from "node:assert/strict";
import { test } from "node:test";
import { groupBy } from "../../web/src/model/lists.js";
import { placeBuckets, refine, stepsOver, toMapping, valueAt } from "../../web/src/model/xtag.js";
import { range, sum } from "../support/checks.js";

/** Buckets of some width, over the values that a function has at some steps. */
function bucketsOf(steps, valueOf, width = 1) {
  return [...groupBy(steps, (step) => Math.floor(step / width)).values()].map((own) => {
    const [values, span] = [own.map(valueOf), [own[0], own.at(-1)]];
    const mean = sum(values) / own.length;
    return {
      x: (span[0] + span[1]) / 2,
      span,
      steps: span,
      count: own.length,
      finite: { min: Math.min(...values), max: Math.max(...values), mean, line: mean },
      nonfinite: { nan: 0, pos_inf: 0, neg_inf: 0 },
    };
  });
}

test("a tag that falls, stays level or has no points is no axis", () => {
  assert.equal(toMapping(bucketsOf(range(100), (step) => step % 50, 8)), null);
  assert.equal(toMapping(bucketsOf(range(100), () => 3, 8)), null);
  assert.equal(toMapping([]), null);
});

test("a step between the tag's points is estimated, and one beyond them has no place", () => {
  const mapping = toMapping(bucketsOf([10, 20, 30], (step) => step * step));
  const placed = placeBuckets(bucketsOf([5, 10, 25, 35], Number), mapping);

  assert.deepEqual(
    placed.map(({ x, estimated }) => [x, estimated]),
    [
      [100, false],
      [650, true],
    ],
  );
});

test("a whole epoch has the mean and range of its points, and ends at the right step", () => {
  const mapping = toMapping(bucketsOf(range(3000), (step) => Math.floor(step / 1000), 256));
  const epochs = placeBuckets(bucketsOf(range(3000), Number), mapping);

  assert.deepEqual(
    epochs.map(({ x, finite }) => [x, finite.min, Math.round(finite.mean * 2) / 2, finite.max]),
    [0, 1, 2].map((epoch) => [epoch, epoch * 1000, epoch * 1000 + 499.5, epoch * 1000 + 999]),
  );
});

test("finer buckets narrow a zoom's steps, and can show that the tag falls", () => {
  const tokens = (step) => step * step;
  const coarse = toMapping(bucketsOf(range(1024), tokens, 256));
  const steps = range(256).map((step) => step + 256);
  const fine = refine(coarse, bucketsOf(steps, tokens));

  assert.deepEqual(stepsOver(coarse, [90_000, 96_100]), [256, 511]);
  assert.deepEqual(stepsOver(fine, [90_000, 96_100]), [299, 311]);
  assert.equal(valueAt(fine, 1023).value, tokens(1023));
  assert.equal(refine(coarse, bucketsOf(steps, Math.cos)), null);
});
