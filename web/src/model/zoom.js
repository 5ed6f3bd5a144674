// The ranges that dragging, pinching and the keys lead to.

/** @import { Range, XAxis } from "../api/types.js" */

/**
 * Widens a range to whole steps or milliseconds, so that it is short in the URL and never empty.
 *
 * @param {Range} ends In either order.
 * @param {XAxis} xMode
 * @returns {Range}
 */
export function snapRange(ends, xMode) {
  const parts = xMode === "step" ? 1 : 1000;
  const from = Math.floor(Math.min(...ends) * parts);
  const to = Math.max(Math.ceil(Math.max(...ends) * parts), from + 1);
  return [from / parts, to / parts];
}

/**
 * @param {Range} range
 * @param {number} centre Stays where it is.
 * @param {number} factor Below 1 zooms in.
 * @returns {Range}
 */
export function scaleRange([from, to], centre, factor) {
  return [centre + (from - centre) * factor, centre + (to - centre) * factor];
}

/**
 * The range that keeps two values under two fingers.
 *
 * @param {Range} values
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
