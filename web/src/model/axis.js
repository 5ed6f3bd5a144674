// Maps values to pixels and chooses round ticks, for any finite range. uPlot's own scales lose
// their labels beyond about 1e17 and below 1e-17, and diverging runs visit both.

import { formatExponent, formatRound, formatValue } from "./format.js";

/** @import { Range } from "../api/types.js" */

/** @typedef {{at: number, label: string}} Tick */

/**
 * @typedef {object} Axis
 * @property {(value: number) => number} place A value's pixel.
 * @property {(pixel: number) => number} valueAt
 * @property {Tick[]} ticks
 */

const VALUE_TICK_PX = 26;
const STEP_TICK_GAP_PX = 26;
const MAX_STEP_TICKS = 12;
const PLAIN_FROM = 1e-3;
const PLAIN_BELOW = 1e6;

/** Narrower ranges are rounding noise, and are drawn as a constant. */
const MIN_RELATIVE_SPAN = 1e-12;
const MIN_SPAN = 1e-300;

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
  if (high - low <= Math.max(Math.abs(low) * MIN_RELATIVE_SPAN, MIN_SPAN)) {
    return constantAxis(high, pixels);
  }

  const scale = linear([low, high], pixels);

  // With five intervals or more to round up from, at least two ticks are left.
  const intervals = Math.max(Math.abs(pixels[1] - pixels[0]) / VALUE_TICK_PX, 5);
  const { values, exponent } = roundValues([low, high], high / intervals - low / intervals);

  const size = Math.max(...values.map(Math.abs));
  const label = (/** @type {number} */ value) => {
    if (value === 0) {
      return "0";
    }
    return size >= PLAIN_FROM && size < PLAIN_BELOW
      ? value.toFixed(Math.max(0, -exponent))
      : formatExponent(value, Math.max(1, exponentOf(value) - exponent + 1));
  };

  return { ...scale, ticks: values.map((v) => ({ at: scale.place(v), label: label(v) })) };
}

/**
 * An axis whose ticks are whole numbers, as many as have room for their labels.
 *
 * @param {Range} extent
 * @param {Range} pixels
 * @returns {Axis}
 */
export function stepAxis([first, last], pixels) {
  const margin = first === last ? Math.max(1, Math.abs(first) * MIN_RELATIVE_SPAN) : 0;

  /** @type {Range} */
  const range = [first - margin, last + margin];
  const scale = linear(range, pixels);
  const length = pixels[1] - pixels[0];

  for (let most = Math.min(Math.ceil(length / STEP_TICK_GAP_PX / 2), MAX_STEP_TICKS); ; most--) {
    const { values } = roundValues(range, Math.max((range[1] - range[0]) / Math.max(most, 1), 1));
    const ticks = values.map((v) => ({ at: scale.place(v), label: formatRound(v) }));

    const labelPx = Math.max(...ticks.map((tick) => tick.label.length)) * DIGIT_PX;
    if (most <= 1 || ticks.length < 2 || ticks[1].at - ticks[0].at >= labelPx + STEP_TICK_GAP_PX) {
      return { ...scale, ticks };
    }
  }
}
