// The ranges that dragging, pinching and the keys lead to.

/** @import { Range } from "../api/types.js" */
/** @import { Axis, XMode } from "./axis.js" */

/** A rounded end of a range is off by less than a thousandth of the range. */
const RANGE_DIGITS = 4;
const MAX_DIGITS = 17;

/**
 * A range of plain numbers with few digits, so that it is short in the URL.
 *
 * @param {Range} ends In either order.
 * @returns {Range}
 */
export function roundRange(ends) {
  const [low, high] = [Math.min(...ends), Math.max(...ends)];
  const round = (/** @type {number} */ end) => {
    const shared = Math.max(Math.ceil(Math.log10(Math.abs(end) / (high - low))) || 0, 0);
    return Number(end.toPrecision(Math.min(shared + RANGE_DIGITS, MAX_DIGITS)));
  };
  return [round(low), round(high)];
}

/**
 * Whether a range can be drawn, and read back from the URL.
 *
 * @param {Range} range
 */
export function isSound([from, to]) {
  return from < to && Number.isFinite(to - from);
}

/**
 * Widens a range to whole steps or milliseconds, so that it is short in the URL and never empty.
 *
 * @param {Range} ends In either order.
 * @param {XMode} xMode
 * @returns {Range}
 */
export function snapRange(ends, xMode) {
  if (xMode === "tag") {
    return roundRange(ends);
  }

  const parts = xMode === "step" ? 1 : 1000;
  const from = Math.floor(Math.min(...ends) * parts);
  const to = Math.max(Math.ceil(Math.max(...ends) * parts), from + 1);
  return [from / parts, to / parts];
}

/**
 * Scales a range as the eye sees it, which differs on a log axis.
 *
 * @param {Pick<Axis, "place" | "valueAt">} axis
 * @param {Range} range
 * @param {number} centre Stays where it is.
 * @param {number} factor Below 1 zooms in.
 * @returns {Range}
 */
export function scaleRange({ place, valueAt }, range, centre, factor) {
  const [from, to] = range.map((end) => place(centre) + (place(end) - place(centre)) * factor);
  return [valueAt(from), valueAt(to)];
}

/**
 * The range that keeps two places under two fingers.
 *
 * @param {Range} values In any measure that is even along the axis.
 * @param {Range} shares Where the fingers are, as shares of the axis' length.
 * @returns {Range | null} Null if the fingers have met or crossed.
 */
export function pinchRange([a, b], [shareA, shareB]) {
  const length = (b - a) / (shareB - shareA);
  return length > 0 && length < Infinity ? [a - shareA * length, a + (1 - shareA) * length] : null;
}

/**
 * The part of a range that has data.
 *
 * @param {Range} range
 * @param {Range | undefined} whole The chart's range with no zoom, if that is known.
 * @returns {Range | undefined} Undefined if that is no zoom at all.
 */
export function limitRange([from, to], [first, last] = [-Infinity, Infinity]) {
  if (from <= first && to >= last) {
    return undefined;
  }
  return to > first && from < last ? [Math.max(from, first), to] : [from, to];
}
