// Maps values to pixels and chooses round ticks, for any finite range: diverging runs visit both
// the largest numbers and the smallest.

import { formatClock, formatElapsed, formatExponent, formatRounds, formatValue } from "./format.js";
import { clamp } from "./numbers.js";

/** @import { Range, XAxis } from "../api/types.js" */

/** @typedef {XAxis | "tag"} XMode What an x axis measures. A tag's values are plain numbers. */
/** @typedef {{at: number, label: string}} Tick */

/**
 * @typedef {object} Axis
 * @property {(value: number) => number} place A value's pixel.
 * @property {(pixel: number) => number} valueAt
 * @property {Tick[]} ticks
 */

const VALUE_TICK_PX = 26;
const LOG_TICK_PX = 22;
const X_TICK_GAP_PX = 26;
const LOG_X_TICK_GAP_PX = 12;
const MAX_TICKS = 12;
const PLAIN_FROM = 1e-3;
const PLAIN_BELOW = 1e6;

/** Narrower ranges are rounding noise, and are drawn as a constant. */
const MIN_RELATIVE_SPAN = 1e-12;
const MIN_SPAN = 1e-300;

/** Round lengths of time in seconds, between those that are round in seconds and in days. */
const CLOCK_INTERVALS = [15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200];
const DAY_S = 86400;
const MIN_TIME_TICK_S = 1e-3;

/** The width of a digit in the axes' font, generously. */
export const DIGIT_PX = 6.6;

/** @param {number} value */
function exponentOf(value) {
  return Number(value.toExponential().split("e")[1]);
}

/**
 * Halves are taken first, so that the span of ±1e308 does not overflow.
 *
 * @param {Range} range
 * @param {Range} pixels
 */
function linear([low, high], [start, end]) {
  const halfSpan = high / 2 - low / 2;
  return {
    place: (/** @type {number} */ value) =>
      start + ((value / 2 - low / 2) / halfSpan) * (end - start),
    valueAt: (/** @type {number} */ pixel) =>
      2 * (low / 2 + ((pixel - start) / (end - start)) * halfSpan),
  };
}

/**
 * The multiples in a range of the smallest 1, 2 or 5 times a power of ten that is `least` or more.
 *
 * @param {Range} range
 * @param {number} least
 */
function roundValues([low, high], least) {
  const exponent = exponentOf(least);
  const factor = [1, 2, 5].find((f) => Number(`${f}e${exponent}`) >= least) ?? 10;
  const interval = Number(`${factor}e${exponent}`);

  const first = Math.ceil(low / interval - 1e-9);
  const length = Math.floor(high / interval + 1e-9) - first + 1;
  const values = Array.from({ length }, (_, i) => (first + i) * interval);
  return { values, exponent: factor === 10 ? exponent + 1 : exponent };
}

/**
 * Round values as text, with the same decimals.
 *
 * @param {ReturnType<typeof roundValues>} rounds
 */
function labelValues({ values, exponent }) {
  const size = Math.max(...values.map(Math.abs));
  return values.map((value) => {
    if (value === 0) {
      return "0";
    }
    return size >= PLAIN_FROM && size < PLAIN_BELOW
      ? value.toFixed(Math.max(0, -exponent))
      : formatExponent(value, Math.max(1, exponentOf(value) - exponent + 1));
  });
}

/** @param {Range} range */
function isConstant([low, high]) {
  return high - low <= Math.max(Math.abs(low) * MIN_RELATIVE_SPAN, MIN_SPAN);
}

/**
 * A constant sits in the middle, at a tick that gives its value.
 *
 * @param {number} value
 * @param {Range} pixels
 * @returns {Axis}
 */
function constantAxis(value, [start, end]) {
  const at = (start + end) / 2;
  return { place: () => at, valueAt: () => value, ticks: [{ at, label: formatValue(value) }] };
}

/**
 * @param {Range} extent The lowest and highest value, which may be equal.
 * @param {Range} pixels Where those two go.
 * @returns {Axis}
 */
export function valueAxis([low, high], pixels) {
  if (isConstant([low, high])) {
    return constantAxis(high, pixels);
  }

  const scale = linear([low, high], pixels);

  // With five intervals or more to round up from, at least two ticks are left.
  const intervals = clamp(Math.abs(pixels[1] - pixels[0]) / VALUE_TICK_PX, [5, MAX_TICKS]);
  const rounds = roundValues([low, high], high / intervals - low / intervals);
  const at = rounds.values.map(scale.place);
  return { ...scale, ticks: labelValues(rounds).map((label, i) => ({ at: at[i], label })) };
}

/**
 * Values of zero or less lie far below it. Under a decade, round values make the better ticks.
 *
 * @param {Range} extent Above zero.
 * @param {Range} pixels
 * @returns {Axis}
 */
export function logAxis([low, high], pixels) {
  const plain = valueAxis([low, high], pixels);
  const [bottom, top] = [Math.log10(low), Math.log10(high)];
  const scale = plain.ticks.length > 1 ? linear([bottom, top], pixels) : plain;
  const place = (/** @type {number} */ v) => (v > 0 ? scale.place(Math.log10(v)) : Infinity);

  const decadePx = Math.abs(pixels[1] - pixels[0]) / (top - bottom);
  const stride = Math.ceil(LOG_TICK_PX / decadePx);
  const factors =
    decadePx > 3 * LOG_TICK_PX ? [1, 2, 5] : decadePx > 2 * LOG_TICK_PX ? [1, 3] : [1];

  const ticks = [];
  for (let power = Math.floor(bottom); power <= top; power++) {
    const values = power % stride === 0 ? factors.map((f) => Number(`${f}e${power}`)) : [];
    for (const value of values.filter((v) => v >= low && v <= high)) {
      ticks.push({ at: place(value), label: formatValue(value) });
    }
  }

  const rounds = plain.ticks.map(({ label }) => ({ at: place(Number(label)), label }));
  return {
    place,
    valueAt: (pixel) => (scale === plain ? high : 10 ** scale.valueAt(pixel)),
    ticks: top - bottom < 1 && ticks.length < 3 ? rounds : ticks,
  };
}

/**
 * Round values of an x axis that are `least` or more apart, with their labels.
 *
 * @param {XMode} xMode
 * @param {Range} range
 * @param {number} least
 * @returns {[value: number, label: string][]}
 */
function xTicks(xMode, [from, to], least) {
  if (xMode === "step" || xMode === "tag") {
    const rounds = roundValues([from, to], xMode === "step" ? Math.max(least, 1) : least);
    const whole =
      xMode === "step" || (rounds.exponent >= 0 && rounds.values.every(Number.isSafeInteger));
    const labels = whole ? formatRounds(rounds.values) : labelValues(rounds);
    return rounds.values.map((value, i) => [value, labels[i]]);
  }

  const unit = least <= 10 ? 1 : (CLOCK_INTERVALS.find((length) => length >= least) ?? DAY_S);
  const zone = xMode === "time" ? 60 * (new Date(from * 1000).getTimezoneOffset() || 0) : 0;
  const { values, exponent } = roundValues(
    [(from - zone) / unit, (to - zone) / unit],
    Math.max(least / unit, unit === 1 ? MIN_TIME_TICK_S : 1),
  );

  const format = xMode === "time" ? formatClock : formatElapsed;
  return values.map((v) => v * unit + zone).map((v) => [v, format(v, unit * 10 ** exponent)]);
}

/**
 * An axis of steps, times or plain numbers, with as many ticks as have room for their labels.
 *
 * @param {Range} extent
 * @param {Range} pixels
 * @param {XMode} [xMode]
 * @returns {Axis}
 */
export function xAxis([first, last], pixels, xMode = "step") {
  const narrow = xMode === "tag" ? isConstant([first, last]) : last - first < MIN_TIME_TICK_S / 2;
  const margin = narrow ? Math.max(1, Math.abs(first) * MIN_RELATIVE_SPAN) : 0;

  /** @type {Range} */
  const range = [first - margin, last + margin];
  const scale = linear(range, pixels);
  const length = pixels[1] - pixels[0];

  for (let most = Math.min(Math.ceil(length / X_TICK_GAP_PX / 2), MAX_TICKS); ; most--) {
    const rounds = xTicks(xMode, range, (range[1] - range[0]) / Math.max(most, 1));
    const ticks = rounds.map(([value, label]) => ({ at: scale.place(value), label }));

    const labelPx = Math.max(...ticks.map((tick) => tick.label.length)) * DIGIT_PX;
    if (most <= 1 || ticks.length < 2 || ticks[1].at - ticks[0].at >= labelPx + X_TICK_GAP_PX) {
      return { ...scale, ticks };
    }
  }
}

/**
 * Whether no two labels would touch.
 *
 * @param {Tick[]} ticks
 */
function areApart(ticks) {
  return ticks.slice(1).every(({ at, label }, i) => {
    const halves = ((label.length + ticks[i].label.length) * DIGIT_PX) / 2;
    return at - ticks[i].at >= halves + LOG_X_TICK_GAP_PX;
  });
}

/**
 * A logarithmic x axis. Values of zero or less lie far to its left.
 *
 * @param {Range} extent Above zero.
 * @param {Range} pixels
 * @param {XMode} xMode
 * @returns {Axis}
 */
export function logXAxis([first, last], pixels, xMode) {
  const plain = xAxis([first, last], pixels, xMode);
  const [low, high] = [Math.log10(first), Math.log10(last)];
  if (isConstant([low, high])) {
    return plain;
  }

  const scale = linear([low, high], pixels);
  const place = (/** @type {number} */ v) => (v > 0 ? scale.place(Math.log10(v)) : -Infinity);

  /** @type {(factors: number[], stride: number) => Tick[]} */
  const decades = (factors, stride) => {
    const values = [];
    for (let power = Math.floor(low / stride) * stride; power <= high; power += stride) {
      values.push(...factors.map((factor) => Number(`${factor}e${power}`)));
    }

    const shown = values.filter((v) => v >= first && v <= last && (xMode !== "step" || v >= 1));
    const labels =
      xMode !== "relative" && shown.every(Number.isSafeInteger)
        ? formatRounds(shown)
        : shown.map((v) => formatValue(v));
    const unit = xMode === "relative" ? "s" : "";
    return shown.map((value, i) => ({ at: place(value), label: labels[i] + unit }));
  };

  const strides = [1, 2, 3, 5, 10, 20, 50, 100, 200];
  const round = [decades([1, 2, 5], 1), ...strides.map((stride) => decades([1], stride))];
  const even = plain.ticks.map(({ at, label }) => ({ at: place(plain.valueAt(at)), label }));
  const choices = high - low < 1 ? [even, even.filter((_, i) => i % 2 === 0), ...round] : round;

  return {
    place,
    valueAt: (pixel) => 10 ** scale.valueAt(pixel),
    ticks: choices.find(areApart) ?? [],
  };
}
