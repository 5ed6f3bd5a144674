// Lays out a metric against one hyperparameter, with a point for each trial.

import { DIGIT_PX, logAxis, valueAxis } from "./axis.js";
import { settingOf, settingsOf } from "./hparams.js";
import { extentOf } from "./numbers.js";

/** @import { Range } from "../api/types.js" */
/** @import { Tick } from "./axis.js" */
/** @import { Size } from "./frame.js" */
/** @import { Setting } from "./hparams.js" */
/** @import { Trial } from "./runs.js" */

/** @typedef {{trial: Trial, value: number}} Result The value is NaN if the trial has none. */
/** @typedef {Result & {setting: Setting, x: number, y: number, bad: boolean}} Point */

/** Values that differ by such a factor go on a log axis. */
const LOG_RATIO = 50;

/** So few numbers are named each, evenly spaced. */
const FEW_NUMBERS = 5;

/** More different texts than this are names or paths, and no choices. */
const MAX_CATEGORIES = 16;

const MARGIN = { top: 10, right: 12, bottom: 24 };
const INSET_PX = 16;
const FOOT_PX = 8;
const LANE_PX = 22;
const MAX_SPREAD_PX = 36;

/**
 * From -0.5 to 0.5, with no pattern. A regular one would draw false curves through a grid search.
 *
 * @param {number} index
 */
function scramble(index) {
  return (Math.abs(Math.sin(index + 1) * 1e5) % 1) - 0.5;
}

/** @param {Range} extent */
function spansDecades([low, high]) {
  return low > 0 && high / low >= LOG_RATIO;
}

/** @param {Result} result */
function isBad({ trial, value }) {
  return trial.state === "diverged" || !Number.isFinite(value);
}

/**
 * Whether a hyperparameter's values can make an axis.
 *
 * @param {Trial[]} trials
 * @param {string} name
 */
export function isPlottable(trials, name) {
  const values = settingsOf(trials, name);
  const texts = values.filter(({ value }) => typeof value === "string").length;
  return (
    values.length > 1 && (texts === 0 || (values.length <= MAX_CATEGORIES && texts < trials.length))
  );
}

/**
 * Leaves out the ticks whose labels would touch the one before.
 *
 * @param {Tick[]} ticks
 */
function spaced(ticks) {
  let taken = -Infinity;
  return ticks.filter(({ at, label }) => {
    const half = ((label.length + 1) * DIGIT_PX) / 2;
    const fits = at - half >= taken;
    taken = fits ? at + half : taken;
    return fits;
  });
}

/**
 * @param {Setting[]} settings In order.
 * @param {Range} pixels
 * @returns {{place: (setting: Setting) => number, ticks: Tick[], spread: number, log: boolean}}
 *   The points of one value are spread over some pixels, so that they do not hide each other.
 */
function settingAxis(settings, [left, right]) {
  const values = settings.map(({ value }) => value);

  // Versions such as "3.1" and "3.10" would share a place.
  const tied = new Set(values).size < values.length && values.length <= MAX_CATEGORIES;
  const numeric = !tied && values.every((value) => typeof value === "number");

  /** @type {Range} */
  const extent = [Number(values[0]), Number(values.at(-1))];
  const log = numeric && values.length > 2 && spansDecades(extent);

  // A log axis has no place for zero, and a linear one would pile the small values on it.
  const piled = extent[0] === 0 && spansDecades([Number(values[1]), extent[1]]);
  if (log || (numeric && values.length > (piled ? MAX_CATEGORIES : FEW_NUMBERS))) {
    const axis = (log ? logAxis : valueAxis)(extent, [left + INSET_PX, right - INSET_PX]);
    const place = (/** @type {Setting} */ { value }) => axis.place(Number(value));
    const few = values.length <= FEW_NUMBERS;

    // Ticks between the decades have no room for their labels, and would be thinned unevenly.
    const decades = axis.ticks.filter(({ label }) => Number.isInteger(Math.log10(Number(label))));
    const rounds = log && decades.length > 1 ? decades : axis.ticks;
    const ticks = few ? settings.map((one) => ({ at: place(one), label: one.text })) : rounds;
    return { place, ticks, spread: few ? INSET_PX : 0, log };
  }

  const width = (right - left) / values.length;
  const centre = (/** @type {number} */ i) => left + (i + 0.5) * width;
  const spread = Math.min(width / 2, MAX_SPREAD_PX);
  const room = Math.max(Math.floor(width / DIGIT_PX) - 1, numeric ? Infinity : 3);
  const ticks = settings.map(({ text: label }, i) => ({
    at: centre(i),
    label: label.length > room ? `…${label.slice(1 - room)}` : label,
  }));

  const keys = settings.map(({ key }) => key);
  return { place: ({ key }) => centre(keys.indexOf(key)), ticks, spread, log };
}

/**
 * The axis fits the sound trials. A diverged one that is off it, or has no value, goes in a lane
 * beyond its worse end.
 *
 * @param {Result[]} results
 * @param {string} name
 * @param {Size} size
 * @param {boolean} [higherIsBetter]
 */
export function layOutScatter(results, name, { width, height }, higherIsBetter) {
  const finite = results.filter(({ value }) => Number.isFinite(value));
  const sound = finite.filter((result) => !isBad(result));
  const extent = extentOf((sound.length > 0 ? sound : finite).map(({ value }) => value)) ?? [0, 0];
  const isOff = (/** @type {Result} */ { value }) => !(value >= extent[0] && value <= extent[1]);

  const hasLane = results.some(isOff);
  const bottom = height - MARGIN.bottom;
  const yLog = spansDecades(extent);
  const [low, high, lane] = [bottom - FOOT_PX, MARGIN.top, hasLane ? LANE_PX : 0];
  const y = (yLog ? logAxis : valueAxis)(
    extent,
    higherIsBetter ? [low - lane, high] : [low, high + lane],
  );
  const laneAt = higherIsBetter ? low : high;
  const yTicks = [
    ...(finite.length > 0 ? y.ticks : []),
    ...(hasLane ? [{ at: laneAt, label: "diverged" }] : []),
  ];

  const left = Math.max(0, ...yTicks.map(({ label }) => label.length)) * DIGIT_PX + INSET_PX;
  const right = width - MARGIN.right;
  const trials = results.map(({ trial }) => trial);
  const x = settingAxis(settingsOf(trials, name), [left, right]);

  /** @type {Point[]} */
  const points = results.flatMap((result, i) => {
    const setting = settingOf(result.trial, name);
    const shift = scramble(i) * x.spread;
    const at = isOff(result) ? laneAt : y.place(result.value);
    return setting === undefined
      ? []
      : { ...result, setting, x: x.place(setting) + shift, y: at, bad: isBad(result) };
  });
  points.sort((a, b) => a.x - b.x);

  const area = { left, top: 0, right, bottom };
  return { points, xTicks: spaced(x.ticks), yTicks, xLog: x.log, yLog, area };
}
