// Averages the runs of a group into one line with a spread. Each run weighs the same, however often
// it logs, and between its own points it counts with the value that its line has there.

import { groupBy } from "./lists.js";
import { extentOf, meanAndDeviation } from "./numbers.js";

/** @import { Bucket, Nonfinite } from "./traces.js" */

/**
 * @param {Bucket[]} buckets Not empty.
 * @returns {Bucket} With no finite values yet.
 */
function pool(buckets) {
  const span = extentOf(buckets.flatMap((bucket) => bucket.span)) ?? [0, 0];
  const total = (/** @type {Nonfinite} */ kind) =>
    buckets.reduce((sum, bucket) => sum + bucket.nonfinite[kind], 0);

  return {
    x: (span[0] + span[1]) / 2,
    span,
    steps: extentOf(buckets.flatMap((bucket) => bucket.steps)) ?? [0, 0],
    count: buckets.reduce((sum, bucket) => sum + bucket.count, 0),
    finite: null,
    nonfinite: { nan: total("nan"), pos_inf: total("pos_inf"), neg_inf: total("neg_inf") },
  };
}

/**
 * The mean of the finite points in some buckets of one run, or NaN if there are none.
 *
 * @param {Bucket[]} buckets
 */
function lineValue(buckets) {
  const weighted = buckets.flatMap(({ finite, count, nonfinite: { nan, pos_inf, neg_inf } }) =>
    finite ? { value: finite.line, weight: count - nan - pos_inf - neg_inf } : [],
  );
  const total = weighted.reduce((sum, { weight }) => sum + weight, 0);
  return total > 0 ? weighted.reduce((sum, w) => sum + w.value * (w.weight / total), 0) : NaN;
}

/**
 * The band is one standard deviation each way, but goes no further than any run does.
 *
 * @param {Bucket} bucket
 * @param {number[]} values One for each run.
 * @returns {Bucket}
 */
function withSpread(bucket, values) {
  const finite = values.filter(Number.isFinite);
  const extent = extentOf(finite);
  if (!extent) {
    return bucket;
  }

  const { mean, deviation } = meanAndDeviation(finite);
  const [min, max] = [Math.max(mean - deviation, extent[0]), Math.min(mean + deviation, extent[1])];
  return {
    ...bucket,
    finite: { min, max, mean, line: mean },
    across: { runs: finite.length, deviation },
  };
}

/**
 * @param {Bucket[][]} runs Each in order along the x axis.
 * @param {number} width That of the widest grid among them.
 */
export function averageBuckets(runs, width) {
  const cellOf = (/** @type {Bucket} */ bucket) => Math.floor(bucket.x / width);
  const cells = [...groupBy(runs.flat(), cellOf)].sort(([a], [b]) => a - b);
  const indexOf = new Map(cells.map(([cell], i) => [cell, i]));
  const pooled = cells.map(([, buckets]) => pool(buckets));

  /** @type {number[][]} */
  const values = cells.map(() => []);

  for (const buckets of runs) {
    let before = null;
    for (const [cell, own] of groupBy(buckets, cellOf)) {
      const here = { index: indexOf.get(cell) ?? 0, value: lineValue(own) };

      for (let i = (before?.index ?? here.index) + 1; before && i < here.index; i++) {
        const start = pooled[before.index].x;
        const share = (pooled[i].x - start) / (pooled[here.index].x - start);
        values[i].push(before.value * (1 - share) + here.value * share);
      }
      values[here.index].push(here.value);
      before = here;
    }
  }
  return pooled.map((bucket, i) => withSpread(bucket, values[i]));
}
