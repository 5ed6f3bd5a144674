// Averages the runs of a group into one line with a band. Each run weighs the same, however often
// it logs, and between its own points it counts with the value that its line has there.

import { groupBy } from "./lists.js";
import { extentOf, meanAndDeviation } from "./numbers.js";

/** @import { Bucket, Nonfinite } from "./traces.js" */

/** What a group's band can show: its name, and how a tooltip heads the figures. */
export const BAND_WORDS = {
  deviation: { name: "standard deviation", reading: "mean ± deviation" },
  error: { name: "standard error", reading: "mean ± standard error" },
  range: { name: "range", reading: "mean, range" },
};

/** @typedef {keyof typeof BAND_WORDS} Band */

/** @param {Bucket} bucket */
function finiteCount({ count, nonfinite: { nan, pos_inf, neg_inf } }) {
  return count - nan - pos_inf - neg_inf;
}

/**
 * One bucket with the points of several.
 *
 * @param {Bucket[]} buckets Not empty.
 * @returns {Bucket}
 */
export function pool(buckets) {
  /** @type {(figure: (bucket: Bucket) => number) => number} */
  const total = (figure) => buckets.reduce((sum, bucket) => sum + figure(bucket), 0);
  const bad = (/** @type {Nonfinite} */ kind) => total(({ nonfinite }) => nonfinite[kind]);

  const weight = total(finiteCount);
  const mean = (/** @type {"mean" | "line"} */ figure) =>
    total((bucket) => (bucket.finite?.[figure] ?? 0) * (finiteCount(bucket) / weight));

  const span = extentOf(buckets.flatMap((bucket) => bucket.span)) ?? [0, 0];
  const reach = extentOf(buckets.flatMap(({ finite }) => (finite ? [finite.min, finite.max] : [])));
  return {
    x: span[0] / 2 + span[1] / 2,
    span,
    steps: extentOf(buckets.flatMap((bucket) => bucket.steps)) ?? [0, 0],
    count: total(({ count }) => count),
    finite: reach && { min: reach[0], max: reach[1], mean: mean("mean"), line: mean("line") },
    nonfinite: { nan: bad("nan"), pos_inf: bad("pos_inf"), neg_inf: bad("neg_inf") },
    estimated: buckets.some((bucket) => bucket.estimated),
  };
}

/**
 * @param {Bucket} bucket
 * @param {number[]} values One for each run.
 * @param {Band} band
 * @returns {Bucket}
 */
function withBand(bucket, values, band) {
  const finite = values.filter(Number.isFinite);
  const extent = extentOf(finite);
  if (!extent) {
    return { ...bucket, finite: null };
  }

  const { mean, deviation } = meanAndDeviation(finite);
  const spread = band === "error" ? deviation / Math.sqrt(finite.length) : deviation;
  const limit = Number.MAX_VALUE;
  const [min, max] =
    band === "range" ? extent : [Math.max(mean - spread, -limit), Math.min(mean + spread, limit)];

  return {
    ...bucket,
    finite: { min, max, mean, line: mean },
    across: { runs: finite.length, spread: band === "range" ? null : spread },
  };
}

/**
 * Seeds seldom log at just the same places, and a group's line would end on whichever logged last.
 * So a run keeps its first and last values for less than the distance between two of its points.
 *
 * @param {{index: number, value: number}[][]} runs The cells in which each has points.
 * @param {number[]} places Of the cells.
 * @param {number[][]} values Of the cells, to add to.
 */
function holdEnds(runs, places, values) {
  for (const direction of [-1, 1]) {
    for (const own of runs.filter(({ length }) => length > 1)) {
      const [{ index, value }, inner] = direction < 0 ? own : own.slice(-2).reverse();
      const distance = (/** @type {number} */ i) => Math.abs(places[i] - places[index]);

      for (let i = index + direction; distance(i) < distance(inner.index); i += direction) {
        values[i].push(value);
      }
    }
  }
}

/**
 * @param {Bucket[][]} runs Each in order along the x axis, and not empty.
 * @param {(bucket: Bucket) => number} cellOf Rises along the axis. A cell's buckets become one.
 * @param {Band} band
 */
export function averageBuckets(runs, cellOf, band) {
  const cells = [...groupBy(runs.flat(), cellOf)].sort(([a], [b]) => a - b);
  const indexOf = new Map(cells.map(([cell], i) => [cell, i]));
  const pooled = cells.map(([, buckets]) => pool(buckets));
  const places = pooled.map(({ x }) => x);

  const logged = runs.map((buckets) =>
    [...groupBy(buckets, cellOf)].map(([cell, own]) => ({
      index: indexOf.get(cell) ?? 0,
      value: (own.length > 1 ? pool(own) : own[0]).finite?.line ?? NaN,
    })),
  );

  /** @type {number[][]} */
  const values = cells.map(() => []);

  for (const own of logged) {
    own.forEach((here, position) => {
      const before = own[position - 1] ?? here;
      for (let i = before.index + 1; i < here.index; i++) {
        const start = places[before.index];
        const share = (places[i] - start) / (places[here.index] - start);
        values[i].push(before.value * (1 - share) + here.value * share);
      }
      values[here.index].push(here.value);
    });
  }
  holdEnds(logged, places, values);

  return pooled.map((bucket, i) => withBand(bucket, values[i], band));
}
