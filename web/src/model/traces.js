// Turns bucketed scalars into what a chart draws and what its tooltip says.

import { averageBuckets } from "./average.js";
import { fitValues } from "./clip.js";
import { formatCount, formatInteger, formatValue } from "./format.js";
import { nearest } from "./numbers.js";
import { seriesOf } from "./runs.js";
import { isTroubled } from "./verdict.js";

/** @import { Range, ScalarSeries, XAxis } from "../api/types.js" */
/** @import { Line, ShownRun } from "./board.js" */
/** @import { ClipMode } from "./clip.js" */
/** @import { Lane } from "./frame.js" */

/** @typedef {"nan" | "pos_inf" | "neg_inf"} Nonfinite */

/**
 * @typedef {object} Bucket
 * @property {number} x Where it is drawn.
 * @property {Range} span What it covers of the x axis.
 * @property {Range} steps
 * @property {number} count
 * @property {{min: number, mean: number, max: number, line: number} | null} finite `line` is the
 *   smoothed value, or else the mean.
 * @property {Record<Nonfinite, number>} nonfinite
 * @property {{runs: number, deviation: number}} [across] In a group's bucket.
 */

/** @typedef {Pick<Line, "run"> & Partial<Line> & {buckets: Bucket[]}} Trace A line, with its points. */

const MAX_LANE_ROWS = 3;

/** @type {(Omit<Lane, "rows"> & {kind: Nonfinite})[]} */
export const NONFINITE_LANES = [
  { kind: "nan", label: "NaN", side: "top" },
  { kind: "pos_inf", label: "+Inf", side: "top" },
  { kind: "neg_inf", label: "-Inf", side: "bottom" },
];

/**
 * @param {ScalarSeries} series
 * @param {XAxis} xMode
 * @returns {Bucket[]}
 */
export function toBuckets({ buckets: columns, width }, xMode) {
  return columns.count.map((count, i) => {
    const ends = [columns.first_step[i], columns.last_step[i]];
    const steps = /** @type {Range} */ (ends.sort((a, b) => a - b));

    /** @type {Range} */
    const span = xMode === "step" ? steps : [columns.start[i], columns.start[i]];
    const [min, max] = [columns.min[i], columns.max[i]];
    let finite = null;

    // A sum of huge values can overflow, and one infinity would blank a whole uPlot chart.
    if (min !== null && max !== null) {
      const [given, smoothed] = [columns.mean[i], columns.smoothed?.[i]];
      const mean = typeof given === "number" ? given : min / 2 + max / 2;
      finite = { min, max, mean, line: typeof smoothed === "number" ? smoothed : mean };
    }
    if (xMode !== "step") {
      span[1] += width;
    }

    const nonfinite = {
      nan: columns.nan[i],
      pos_inf: columns.pos_inf[i],
      neg_inf: columns.neg_inf[i],
    };
    return { x: (span[0] + span[1]) / 2, span, steps, count, finite, nonfinite };
  });
}

/**
 * @param {ShownRun} run
 * @param {Bucket[]} buckets
 * @param {Range} [range]
 * @returns {Trace[]} One, or none if nothing is in the range.
 */
function traceIn(run, buckets, [from, to] = [-Infinity, Infinity]) {
  const inRange = buckets.filter(({ span }) => span[1] >= from && span[0] <= to);
  return inRange.length > 0 ? [{ run, buckets: inRange }] : [];
}

/**
 * The reply may be older than the choice of runs and range, so both are applied again.
 *
 * @param {ScalarSeries[]} series
 * @param {ShownRun[]} runs
 * @param {XAxis} xMode
 * @param {Range} [range]
 */
export function toTraces(series, runs, xMode, range) {
  const byRun = new Map(series.map((entry) => [entry.run, entry]));

  // Each batch of runs has its own grid, but any grid nests in a wider one.
  const width = series.reduce((widest, entry) => Math.max(widest, entry.width), 0);

  return runs.flatMap((run) => {
    const found = (run.members ?? [run]).flatMap((member) => seriesOf(byRun, member) ?? []);
    const lists = found.map((entry) => toBuckets(entry, xMode));
    return traceIn(run, run.members ? averageBuckets(lists, width) : (lists[0] ?? []), range);
  });
}

/**
 * A trace for each segment that a restart left behind.
 *
 * @param {ScalarSeries[]} segments
 * @param {ShownRun[]} runs
 * @param {XAxis} xMode
 * @param {Range} [range]
 */
export function toSupersededTraces(segments, runs, xMode, range) {
  return runs.flatMap((run) =>
    segments
      .filter((segment) => segment.run === run.name)
      .flatMap((segment) => traceIn(run, toBuckets(segment, xMode), range)),
  );
}

/**
 * A lane for each kind of non-finite value in the traces. A few runs get a row each. More share one
 * row, and its label says how many they are.
 *
 * @param {Trace[]} traces
 */
export function nonfiniteLanes(traces) {
  return NONFINITE_LANES.flatMap((lane) => {
    const found = traces.filter(({ buckets }) => buckets.some((b) => b.nonfinite[lane.kind] > 0));
    const crowded = found.length > MAX_LANE_ROWS;
    const label = crowded ? `${found.length}× ${lane.label}` : lane.label;
    return found.length > 0 ? { ...lane, label, rows: crowded ? 1 : found.length, found } : [];
  });
}

/**
 * The unbroken streaks of items that pass a test.
 *
 * @template T
 * @param {T[]} items
 * @param {(item: T) => boolean} test
 */
export function streaks(items, test) {
  /** @type {T[][]} */
  const found = [[]];

  for (const item of items) {
    if (test(item)) {
      found[found.length - 1].push(item);
    } else {
      found.push([]);
    }
  }
  return found.filter((streak) => streak.length > 0);
}

/**
 * Each trace's bucket nearest to the logged point nearest to `x`, highest value first. A trace that
 * ended before that point, or began after it, has none.
 *
 * @template {Trace} T
 * @param {T[]} traces Not empty.
 * @param {number} x
 */
export function readTraces(traces, x) {
  const focus = nearest(
    traces.map((trace) => nearest(trace.buckets, x)),
    x,
  );

  const rank = (/** @type {Bucket} */ bucket) => bucket.finite?.line ?? Number.MAX_VALUE;
  const rows = traces
    .filter(({ buckets }) => buckets[0].span[0] <= focus.span[1])
    .filter(({ buckets }) => buckets[buckets.length - 1].span[1] >= focus.span[0])
    .map((trace) => ({ trace, bucket: nearest(trace.buckets, focus.x) }))
    .sort((a, b) => rank(b.bucket) - rank(a.bucket));

  return { focus, rows };
}

/**
 * A bucket in words: the value of its line, what that hides, and its non-finite points.
 *
 * @param {Bucket} bucket
 * @param {typeof formatValue} [format]
 */
export function describeBucket({ count, finite, nonfinite, across }, format = formatValue) {
  const bad = NONFINITE_LANES.filter(({ kind }) => nonfinite[kind] > 0).map(({ kind, label }) =>
    count === 1 ? label : `${formatInteger(nonfinite[kind])} ${label}`,
  );

  let detail = "";
  if (finite && across) {
    detail = `± ${format(across.deviation, 2)} · ${formatCount(across.runs, "run")}`;
  } else if (finite && finite.min < finite.max) {
    detail = `${format(finite.min)} to ${format(finite.max)}`;
  } else if (finite && format(finite.line) !== format(finite.mean)) {
    detail = `raw ${format(finite.mean)}`;
  }

  return { value: finite ? format(finite.line) : "", detail, bad: bad.join(", ") };
}

/**
 * The value axis for some traces. Superseded points have no say in what is usual, so that an
 * explosion that a restart undid does not go on flattening the chart.
 *
 * @param {{traces: Trace[], superseded: Trace[]}} data
 * @param {ClipMode} mode
 * @param {boolean} log
 */
export function fitTraces({ traces, superseded }, mode, log) {
  const courses = [...traces, ...superseded].map((trace) => {
    const finite = trace.buckets.flatMap((bucket) => bucket.finite ?? []);
    const counts = traces.length === 0 || traces.includes(trace);
    return {
      path: counts ? finite.map(({ mean }) => mean) : [],
      reach: finite.flatMap(({ min, max, line }) => [min, max, line]),
      troubled: isTroubled(trace.run),
    };
  });
  return fitValues(courses, mode, log);
}
