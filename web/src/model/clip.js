// Chooses the range of a value axis, so that one explosion does not flatten everything else.

import { formatValue } from "./format.js";
import { groupBy } from "./lists.js";
import { extentOf, quantiles } from "./numbers.js";

/** @import { Range } from "../api/types.js" */
/** @import { Lane } from "./frame.js" */

/** @typedef {"extremes" | "outliers" | "off"} ClipMode */

/**
 * @typedef {object} Course One run's values.
 * @property {number[]} path In order along the x axis.
 * @property {number[]} reach Every value that is drawn, in that order too.
 * @property {boolean} troubled Whether the run diverged or is exploding.
 * @property {string} [tag] Runs with the same one are held against each other.
 * @property {"lower" | "higher" | null} [better]
 */

/**
 * @typedef {object} Fit
 * @property {Range | null} values What the axis covers.
 * @property {number | null} above The highest value, if it is off the axis.
 * @property {number | null} below
 */

/** In lengths of the usual range: how far out is extreme, and how much is kept if anything is. */
const EXTREME = 20;
const KEPT = 2;

/** A troubled run whose values grow to this many times their early size has exploded. */
const EXPLODED = 1000;

/** A run may have blown up if it grew this many times more than another did. */
const OUTGROWN = { troubled: 2, other: 1000 };

/** A run that ends below this share of its start has fallen, as a healthy loss does. */
const FALLEN = 0.8;

/** In lengths of the other runs' range: how far out that run must go, and how much of it is kept. */
const BLOWN = { troubled: 2, other: 1000 };
const BLOWN_KEPT = 0.25;

/** On a log axis, the others' range counts as two decades at least. */
const MIN_LOG_LENGTH = 100;

const CENTRAL = [0.05, 0.95];
const CENTRAL_MARGIN = 0.2;

/** @type {(Lane & {end: "above" | "below"})[]} */
const CLIP_LANES = [
  { end: "above", label: "above", side: "top", rows: 1 },
  { end: "below", label: "below", side: "bottom", rows: 1 },
];

/**
 * A run's start counts, since a loss falls steeply from there. A run may spend much of its life
 * exploding, and then only its early part does.
 *
 * @param {Course} course
 */
function usualValues({ path, troubled }) {
  const typical = (/** @type {number[]} */ part) => [part[0], ...quantiles(part, [0.25, 0.75])];
  const early = typical(path.slice(0, Math.ceil(path.length / 2)));
  const limit = EXPLODED * Math.max(...early.map(Math.abs));
  return troubled && path.some((value) => Math.abs(value) > limit) ? early : typical(path);
}

/**
 * How low and how high some courses go where that is for the better, which is never extreme.
 *
 * @param {Course[]} courses
 */
function recordsOf(courses) {
  const reachOf = (/** @type {Course["better"]} */ way) =>
    extentOf(courses.flatMap(({ reach, better }) => (better === way ? reach : [])));
  return [reachOf("lower")?.[0] ?? Infinity, reachOf("higher")?.[1] ?? -Infinity];
}

/**
 * @param {Course[]} courses
 * @param {ClipMode} mode
 * @param {Range} whole
 * @returns {Range} Values beyond this are clipped.
 */
function fence(courses, mode, [lowest, highest]) {
  if (mode === "outliers") {
    const [low, high] = extentOf(courses.flatMap(({ path }) => quantiles(path, CENTRAL))) ?? [0, 0];
    const margin = (high - low || Math.abs(high)) * CENTRAL_MARGIN;
    return margin > 0 ? [low - margin, high + margin] : [lowest, highest];
  }

  const [low, high] = extentOf(courses.flatMap(usualValues)) ?? [0, 0];
  const length = Math.max(high - low, Math.abs(low), Math.abs(high)) || Infinity;
  const [least, most] = recordsOf(courses);
  return [
    lowest < low - EXTREME * length ? Math.min(low - KEPT * length, least) : lowest,
    highest > high + EXTREME * length ? Math.max(high + KEPT * length, most) : highest,
  ];
}

/**
 * How many times its first size a course reaches, unless that is for the better. Zero cannot be
 * multiplied, and gives infinity.
 *
 * @param {Course} course
 */
function growthOf({ path, reach, better }) {
  const [low, high] = extentOf(reach) ?? [0, 0];
  const peak = Math.max(better === "lower" ? 0 : -low, better === "higher" ? 0 : high);
  return Math.max(peak / Math.min(Math.abs(path[0]), Math.abs(reach[0])) || 1, 1);
}

/**
 * The courses that grew far more than another of their tag. A learning rate that is only set higher
 * than the others is not among them. To rise is no fault in itself, so the other must have fallen,
 * or have run about as long as a troubled one.
 *
 * @param {Course[]} courses
 */
function outgrowers(courses) {
  const tagged = courses.filter(({ tag }) => tag !== undefined);

  return [...groupBy(tagged, ({ tag }) => tag).values()].flatMap((peers) => {
    const growths = peers.map(growthOf);
    return peers.filter(({ path: { length }, troubled }, own) =>
      peers.some(({ path }, other) => {
        const fell = path[path.length - 1] < FALLEN * path[0] && path[0] > 0;
        const factor = troubled ? OUTGROWN.troubled : OUTGROWN.other;
        const fair = fell || (troubled && path.length >= length / 2);
        return fair && growths[own] > factor * growths[other];
      }),
    );
  });
}

/**
 * Values beyond this are clipped, going by each run's own usual values.
 *
 * @param {Course[]} courses
 * @param {ClipMode} mode
 * @param {boolean} log
 * @param {Range} whole
 * @returns {Range}
 */
function plainFence(courses, mode, log, whole) {
  const unclipped = mode === "off" || (log && mode === "extremes") || courses.length === 0;
  return unclipped ? whole : fence(courses, mode, whole);
}

/**
 * The values that the axis would cover if only the starts of some runs counted.
 *
 * @param {Course[]} courses
 * @param {Course[]} blown Not all of them.
 * @param {ClipMode} mode
 * @param {boolean} log
 * @returns {(lengths: number) => Range} That range, widened by some of its lengths as it is drawn.
 */
function rangeWithout(courses, blown, mode, log) {
  const others = courses.filter((course) => !blown.includes(course));
  const all = others.flatMap((course) => course.reach);
  const [least, most] = plainFence(others, mode, log, extentOf(all) ?? [0, 0]);
  const kept = all.filter((value) => value >= least && value <= most);
  const starts = blown.map(({ reach }) => reach[0]);
  const [low, high] = extentOf([...kept, ...starts].filter((v) => v > 0 || !log)) ?? [0, Infinity];

  return (lengths) => {
    if (log) {
      const factor = Math.max(high / low, MIN_LOG_LENGTH) ** lengths;
      return [low / factor, high * factor];
    }
    const margin = (high - low || Math.abs(high) || Infinity) * lengths;
    return [low - margin, high + margin];
  };
}

/**
 * A run that blew up may have stayed up for most of its life, so its own values cannot tell what is
 * usual. Those of the other runs do.
 *
 * @param {Course[]} courses
 * @param {ClipMode} mode
 * @param {boolean} log
 * @returns {Range | null} Null if no run blew up beside one that did not.
 */
function fenceBlowUps(courses, mode, log) {
  const suspects = mode === "off" ? [] : outgrowers(courses);
  if (suspects.length === 0) {
    return null;
  }

  const calm = rangeWithout(courses, suspects, mode, log);
  const blown = suspects.filter(({ reach, troubled, better }) => {
    const [low, high] = calm(troubled || log ? BLOWN.troubled : BLOWN.other);
    return reach.some(
      (value) =>
        (value > high && better !== "higher") || (value < low && !log && better !== "lower"),
    );
  });
  if (blown.length === 0) {
    return null;
  }

  // Only the side that they left by is fenced in closely: before that, one may have been the best.
  const widened = rangeWithout(courses, blown, mode, log);
  const [near, far] = [widened(BLOWN_KEPT), calm(BLOWN.troubled)];
  const reach = extentOf(blown.flatMap((course) => course.reach)) ?? near;
  const [least, most] = recordsOf(blown);
  return [
    log ? -Infinity : Math.min(near[0], reach[0] < far[0] ? least : reach[0]),
    Math.max(near[1], reach[1] > far[1] ? most : reach[1]),
  ];
}

/**
 * A log axis has room for a run's own extremes, but none for zero or less.
 *
 * @param {Course[]} courses
 * @param {ClipMode} mode
 * @param {boolean} [log]
 * @returns {Fit}
 */
export function fitValues(courses, mode, log = false) {
  const all = courses.flatMap((course) => course.reach);
  const whole = extentOf(all);
  if (!whole) {
    return { values: null, above: null, below: null };
  }

  const drawn = courses.filter(({ path }) => path.length > 0);
  const [low, high] = fenceBlowUps(drawn, mode, log) ?? plainFence(drawn, mode, log, whole);
  const kept = extentOf(all.filter((v) => v >= low && v <= high && (v > 0 || !log)));

  // An axis of one value would put whatever is clipped on the same line.
  /** @type {Range | null} */
  const values = kept && kept[0] === kept[1] && !log ? [Math.max(low, whole[0]), high] : kept;
  return {
    values: values && [values[0], Math.min(values[1], whole[1])],
    above: values && whole[1] > values[1] ? whole[1] : null,
    below: !values || whole[0] < values[0] ? whole[0] : null,
  };
}

/**
 * A fit with the range that the user chose, if any. A log axis cannot reach down to zero, and keeps
 * its own lower end then. So does any axis at an end that is infinite.
 *
 * @param {Fit} fit
 * @param {Range | undefined} range
 * @param {boolean} [log]
 * @returns {Fit}
 */
export function withRange(fit, range, log = false) {
  if (!range || !fit.values) {
    return fit;
  }

  const low = range[0] > (log ? 0 : -Infinity) ? range[0] : fit.values[0];
  const high = range[1] < Infinity ? range[1] : fit.values[1];
  const [lowest, highest] = [fit.below ?? fit.values[0], fit.above ?? fit.values[1]];
  return low < high
    ? {
        values: [low, high],
        above: highest > high ? highest : null,
        below: lowest < low ? lowest : null,
      }
    : fit;
}

/**
 * A figure whose range the user chose needs no marks for what lies outside it.
 *
 * @param {Fit} fit
 * @returns {Fit}
 */
export function unmarked({ values }) {
  return { values, above: null, below: null };
}

/**
 * The lanes that mark where values leave the axis, each with its test for a range of values.
 *
 * @param {Fit} fit
 */
export function clipLanes(fit) {
  const [low, high] = fit.values ?? [Infinity, Infinity];
  return CLIP_LANES.filter(({ end }) => fit[end] !== null).map((lane) => ({
    ...lane,
    holds: (/** @type {{min: number, max: number}} */ { min, max }) =>
      lane.end === "above" ? max > high : min < low,
  }));
}

/**
 * @param {Fit} fit
 * @param {typeof formatValue} [format]
 * @returns {string} Empty if nothing is clipped.
 */
export function describeClip({ above, below }, format = formatValue) {
  const ends = [below, above].flatMap((value) => (value === null ? [] : format(value, 3)));
  return ends.length > 0 ? `Clipped: values reach ${ends.join(" and ")}` : "";
}
