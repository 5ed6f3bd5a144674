// Chooses the range of a value axis, so that one explosion does not flatten everything else.

import { formatValue } from "./format.js";
import { extentOf, quantiles } from "./numbers.js";

/** @import { Range } from "../api/types.js" */
/** @import { Lane } from "./frame.js" */

/** @typedef {"extremes" | "outliers" | "off"} ClipMode */

/**
 * @typedef {object} Course One run's values.
 * @property {number[]} path In order along the x axis.
 * @property {number[]} reach Every value that is drawn.
 * @property {boolean} troubled Whether the run diverged or is exploding.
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
  return [
    lowest < low - EXTREME * length ? low - KEPT * length : lowest,
    highest > high + EXTREME * length ? high + KEPT * length : highest,
  ];
}

/**
 * A log axis has room for the extremes, but none for zero or less.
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
  const unclipped = mode === "off" || (log && mode === "extremes") || drawn.length === 0;
  const [low, high] = unclipped ? whole : fence(drawn, mode, whole);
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
 * its own lower end then.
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

  const [low, high] = [log && range[0] <= 0 ? fit.values[0] : range[0], range[1]];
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
