// Turns bucketed scalars into the lines that a chart draws.

import { averageBuckets } from "./average.js";
import { fitValues } from "./clip.js";
import { groupBy } from "./lists.js";
import { extentOf } from "./numbers.js";
import { seriesOfPart } from "./runs.js";
import { isTroubled } from "./verdict.js";

/** @import { BucketedSeries, Neighbour } from "../api/scalars.js" */
/** @import { Range, XAxis } from "../api/types.js" */
/** @import { Band } from "./average.js" */
/** @import { Line } from "./board.js" */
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
 * @property {{runs: number, spread: number | null}} [across] In a group's bucket. `spread` is
 *   how far the band goes each way, unless the band is the range.
 * @property {boolean} [estimated] On a tag's axis: its place lies between two of that tag's points,
 *   or it is an epoch that may have some points of the next.
 * @property {Bucket} [beyond] If set, this is no point, but where a line crosses the edge of a zoom
 *   on its way to that one.
 */

/**
 * What one folder has logged of a tag, or one segment of that, on the chart's x axis.
 *
 * @typedef {object} Curve
 * @property {string} folder
 * @property {string} tag
 * @property {Bucket[]} buckets
 * @property {true} [restarted] Whether a restart in the same folder has superseded it.
 * @property {number[]} [restarts] On a tag's axis: their places.
 */

/**
 * A line with its points, and the `curves` that they are from, unless it is a group's mean.
 *
 * @typedef {Line & {buckets: Bucket[], curves?: Curve[]}} Trace
 */

/**
 * @typedef {object} Grid How finely a chart's points were asked for.
 * @property {number} count Of the buckets across it.
 * @property {number | null} width That of the widest, if they all lie on one even grid.
 * @property {boolean} log Whether they were meant for a log axis.
 */

const MAX_LANE_ROWS = 3;
const NEGLIGIBLE_SHARE = 0.01;

/** @type {(Omit<Lane, "rows"> & {kind: Nonfinite})[]} */
export const NONFINITE_LANES = [
  { kind: "nan", label: "NaN", side: "top" },
  { kind: "pos_inf", label: "+Inf", side: "top" },
  { kind: "neg_inf", label: "-Inf", side: "bottom" },
];

/**
 * @param {Neighbour | null | undefined} point
 * @returns {Bucket[]}
 */
function fromNeighbour(point) {
  if (!point) {
    return [];
  }

  const { x, step, value, smoothed } = point;
  const mean = Number(value);
  const line = typeof smoothed === "number" ? smoothed : mean;
  const is = (/** @type {number} */ bad) => Number(Object.is(mean, bad));
  return [
    {
      x,
      span: [x, x],
      steps: [step, step],
      count: 1,
      finite: Number.isFinite(mean) ? { min: mean, max: mean, mean, line } : null,
      nonfinite: { nan: is(NaN), pos_inf: is(Infinity), neg_inf: is(-Infinity) },
    },
  ];
}

/**
 * @param {BucketedSeries} series
 * @param {XAxis} xMode
 * @returns {Bucket[]}
 */
export function toBuckets({ buckets: columns, width, before, after }, xMode) {
  const inside = columns.count.map((count, i) => {
    const ends = [columns.first_step[i], columns.last_step[i]];
    const steps = /** @type {Range} */ (ends.sort((a, b) => a - b));

    /** @type {Range} */
    const span = xMode === "step" ? steps : [columns.start[i], columns.start[i]];
    const [min, max] = [columns.min[i], columns.max[i]];
    let finite = null;

    // A sum of huge values can overflow, and one infinity would leave a chart no axis.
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
  return [...fromNeighbour(before), ...inside, ...fromNeighbour(after)];
}

/**
 * @param {Bucket | undefined} beyond Outside a zoom.
 * @param {Bucket} inner The next one toward the zoom.
 * @param {number} x The zoom's edge.
 * @returns {Bucket[]} Where the line between them crosses that, if there is such a line.
 */
function crossing(beyond, inner, x) {
  const [far, near] = [beyond?.finite, inner.finite];
  if (!beyond || !far || !near || (inner.span[0] <= x && x <= inner.span[1])) {
    return [];
  }

  const share = (x - inner.x) / (beyond.x - inner.x);
  const at = (/** @type {keyof typeof far} */ figure) =>
    near[figure] * (1 - share) + far[figure] * share;
  const finite = { min: at("min"), max: at("max"), mean: at("mean"), line: at("line") };
  const nonfinite = { nan: 0, pos_inf: 0, neg_inf: 0 };
  return [{ x, span: [x, x], steps: beyond.steps, count: 0, finite, nonfinite, beyond }];
}

/**
 * @param {Omit<Trace, "buckets">} line
 * @param {Bucket[]} all
 * @param {{range?: Range, xLog?: boolean}} axis
 * @returns {Trace[]} One, or none if the line does not pass through the range.
 */
function traceIn(line, all, { range: [from, to] = [-Infinity, Infinity], xLog }) {
  const placed = xLog ? all.filter(({ span }) => span[0] > 0) : all;
  const first = placed.findIndex(({ span }) => span[1] >= from);
  const last = placed.findLastIndex(({ span }) => span[0] <= to);
  if (first < 0 || last < 0) {
    return [];
  }

  const buckets = [
    ...crossing(placed[first - 1], placed[first], from),
    ...placed.slice(first, last + 1),
    ...crossing(placed[last + 1], placed[last], to),
  ];
  return buckets.length > 0 ? [{ ...line, buckets }] : [];
}

/**
 * The cells in which a group's runs are averaged. A point outside the range shares its cell only
 * with others in just the same place.
 *
 * @param {Bucket[]} buckets
 * @param {Grid} grid
 * @param {Range} [range]
 * @returns {(bucket: Bucket) => number}
 */
function cellsOver(buckets, { count, width, log }, range) {
  const places = buckets.map(({ x }) => x).filter((x) => x > 0 || !log);
  const [from, to] = range && (range[0] > 0 || !log) ? range : (extentOf(places) ?? [0, 0]);
  const [warp, unwarp] = log ? [Math.log, Math.exp] : [Number, Number];
  const size = width ?? ((warp(to) - warp(from)) / count || 1);

  return ({ x, span }) =>
    span[1] < from || span[0] > to
      ? x
      : Math.max(unwarp(Math.floor(warp(x) / size) * size) || 0, from);
}

/** @param {Curve[]} curves */
function bucketsOf(curves) {
  return curves.flatMap(({ buckets }) => buckets);
}

/**
 * The curves may be older than the choice of lines and range, so both are applied again.
 *
 * @param {{curves: Curve[], grid: Grid}} loaded
 * @param {Line[]} lines
 * @param {{range?: Range, xLog?: boolean, band: Band}} options
 */
export function toTraces({ curves, grid }, lines, options) {
  const byTag = groupBy(curves, ({ tag }) => tag);

  return lines.flatMap((line) => {
    const { run, tag, part } = line;
    const byFolder = new Map(byTag.get(tag)?.map((curve) => [curve.folder, curve]));
    if (!run.members) {
      const own = seriesOfPart(byFolder, run, part);
      return traceIn({ ...line, curves: own }, bucketsOf(own), options);
    }

    const members = run.members
      .map((member) => bucketsOf(seriesOfPart(byFolder, member, part)))
      .filter((buckets) => buckets.length > 0);
    const cellOf = cellsOver(members.flat(), grid, options.range);
    return traceIn(line, averageBuckets(members, cellOf, options.band), options);
  });
}

/**
 * A trace for each segment that a restart left behind. A group has none, as they are no means.
 *
 * @param {Curve[]} segments
 * @param {Line[]} lines
 * @param {{range?: Range, xLog?: boolean}} axis
 */
export function toSupersededTraces(segments, lines, axis) {
  return lines
    .filter(({ run }) => !run.members)
    .flatMap((line) =>
      segments
        .filter(({ folder, tag }) => tag === line.tag && line.folders.includes(folder))
        .flatMap((segment) => traceIn({ ...line, curves: [segment] }, segment.buckets, axis)),
    );
}

/**
 * How many of a curve's points an axis has no place for, if they are worth a note: more than one in
 * a hundred, or any that is not finite.
 *
 * @param {Bucket[]} all
 * @param {Bucket[]} kept
 */
export function countLeftOut(all, kept) {
  /** @type {(buckets: Bucket[], figures: (bucket: Bucket) => number[]) => number} */
  const total = (buckets, figures) => buckets.flatMap(figures).reduce((a, b) => a + b, 0);
  const points = (/** @type {Bucket[]} */ list) => total(list, ({ count }) => [count]);
  const bad = (/** @type {Bucket[]} */ list) => total(list, (b) => Object.values(b.nonfinite));

  const lost = points(all) - points(kept);
  return lost > points(all) * NEGLIGIBLE_SHARE || bad(all) > bad(kept) ? lost : 0;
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
    const runs = new Set(found.map(({ run }) => run.name)).size;
    const label = crowded && runs > 1 ? `${runs}× ${lane.label}` : lane.label;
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
 * The tags whose lines a linear axis presses flat against zero, beside those of larger tags.
 *
 * @param {Trace[]} traces
 * @param {Range} values Of the axis.
 */
export function flatTags(traces, [low, high]) {
  const byTag = [...groupBy(traces, ({ tag }) => tag)];

  return byTag.flatMap(([tag, own]) => {
    const means = own.flatMap(({ buckets }) => buckets.flatMap(({ finite }) => finite?.mean ?? []));
    const [least, most] = extentOf(means) ?? [0, 0];
    const flat = least >= 0 && least < most && most < (high - low) * NEGLIGIBLE_SHARE;
    return flat && byTag.length > 1 ? tag : [];
  });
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

      // A group's band may reach below zero, where none of its runs does.
      reach: finite.flatMap(({ min, max, line }) =>
        log && trace.run.members && min <= 0 ? [max, line] : [min, max, line],
      ),
      troubled: isTroubled(trace.run),
      tag: trace.tag,
      better: trace.better,
    };
  });
  return fitValues(courses, mode, log);
}
