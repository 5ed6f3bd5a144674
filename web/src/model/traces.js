// Turns bucketed scalars into what a chart draws and what its tooltip says.

import { formatInteger, formatValue } from "./format.js";
import { extentOf } from "./frame.js";

/** @import { Range, ScalarSeries } from "../api/types.js" */
/** @import { ShownRun } from "./board.js" */
/** @import { Lane } from "./frame.js" */

/** @typedef {"nan" | "pos_inf" | "neg_inf"} Nonfinite */

/**
 * @typedef {object} Bucket
 * @property {number} step Where it is drawn.
 * @property {number} first
 * @property {number} last
 * @property {number} count
 * @property {{min: number, mean: number, max: number} | null} finite
 * @property {Record<Nonfinite, number>} nonfinite
 */

/** @typedef {{run: ShownRun, buckets: Bucket[]}} Trace */

const MAX_LANE_ROWS = 3;

/** @type {(Omit<Lane, "rows"> & {kind: Nonfinite})[]} */
export const NONFINITE_LANES = [
  { kind: "nan", label: "NaN", side: "top" },
  { kind: "pos_inf", label: "+Inf", side: "top" },
  { kind: "neg_inf", label: "-Inf", side: "bottom" },
];

/**
 * @param {ScalarSeries["buckets"]} columns
 * @returns {Bucket[]}
 */
function toBuckets(columns) {
  return columns.count.map((count, i) => {
    const first = Math.min(columns.first_step[i], columns.last_step[i]);
    const last = Math.max(columns.first_step[i], columns.last_step[i]);
    const [min, mean, max] = [columns.min[i], columns.mean[i], columns.max[i]];

    return {
      step: (first + last) / 2,
      first,
      last,
      count,
      // A sum of huge values can overflow, and one infinity would blank a whole uPlot chart.
      finite:
        min === null || max === null
          ? null
          : { min, max, mean: typeof mean === "number" ? mean : min / 2 + max / 2 },
      nonfinite: { nan: columns.nan[i], pos_inf: columns.pos_inf[i], neg_inf: columns.neg_inf[i] },
    };
  });
}

/**
 * The reply may be older than the choice of runs and range, so both are applied again.
 *
 * @param {ScalarSeries[]} series
 * @param {ShownRun[]} runs
 * @param {Range} [range]
 * @returns {Trace[]}
 */
export function toTraces(series, runs, [from, to] = [-Infinity, Infinity]) {
  return runs.flatMap((run) => {
    const found = series.find((entry) => entry.run === run.name);
    const buckets = found ? toBuckets(found.buckets) : [];
    const inRange = buckets.filter(({ first, last }) => last >= from && first <= to);
    return inRange.length > 0 ? [{ run, buckets: inRange }] : [];
  });
}

/**
 * @param {Trace[]} traces
 * @param {Nonfinite} kind
 */
export function tracesWith(traces, kind) {
  return traces.filter(({ buckets }) => buckets.some((bucket) => bucket.nonfinite[kind] > 0));
}

/**
 * The steps, finite values and lanes that a frame needs to hold the traces.
 *
 * @param {Trace[]} traces
 */
export function measureTraces(traces) {
  const buckets = traces.flatMap((trace) => trace.buckets);
  return {
    steps: extentOf(buckets.flatMap(({ first, last }) => [first, last])),
    values: extentOf(buckets.flatMap(({ finite }) => (finite ? [finite.min, finite.max] : []))),
    lanes: NONFINITE_LANES.map((lane) => ({
      ...lane,
      rows: Math.min(tracesWith(traces, lane.kind).length, MAX_LANE_ROWS),
    })).filter((lane) => lane.rows > 0),
  };
}

/**
 * The unbroken stretches of buckets that pass a test.
 *
 * @param {Bucket[]} buckets
 * @param {(bucket: Bucket) => boolean} test
 */
export function stretches(buckets, test) {
  /** @type {Bucket[][]} */
  const found = [[]];

  for (const bucket of buckets) {
    if (test(bucket)) {
      found[found.length - 1].push(bucket);
    } else {
      found.push([]);
    }
  }
  return found.filter((stretch) => stretch.length > 0);
}

/**
 * @template {{step: number}} T
 * @param {T[]} items Not empty.
 * @param {number} step
 */
export function nearest(items, step) {
  return items.reduce((a, b) => (Math.abs(b.step - step) < Math.abs(a.step - step) ? b : a));
}

/**
 * Each run's bucket nearest to the logged step nearest to `step`, highest value first. A run that
 * ended before that step, or began after it, has none.
 *
 * @param {Trace[]} traces Not empty.
 * @param {number} step
 */
export function readTraces(traces, step) {
  const focus = nearest(
    traces.map((trace) => nearest(trace.buckets, step)),
    step,
  );

  const rank = (/** @type {Bucket} */ bucket) => bucket.finite?.mean ?? Number.MAX_VALUE;
  const rows = traces
    .filter(({ buckets }) => buckets[0].first <= focus.last)
    .filter(({ buckets }) => buckets[buckets.length - 1].last >= focus.first)
    .map(({ run, buckets }) => ({ run, bucket: nearest(buckets, focus.step) }))
    .sort((a, b) => rank(b.bucket) - rank(a.bucket));

  return { focus, rows };
}

/**
 * A bucket in words: its value, the range that a mean hides, and its non-finite points.
 *
 * @param {Bucket} bucket
 */
export function describeBucket({ count, finite, nonfinite }) {
  const bad = NONFINITE_LANES.filter(({ kind }) => nonfinite[kind] > 0).map(({ kind, label }) =>
    count === 1 ? label : `${formatInteger(nonfinite[kind])} ${label}`,
  );
  const spread = finite && finite.min < finite.max;

  return {
    value: finite ? formatValue(finite.mean) : "",
    range: spread ? `${formatValue(finite.min)} to ${formatValue(finite.max)}` : "",
    bad: bad.join(", "),
  };
}
