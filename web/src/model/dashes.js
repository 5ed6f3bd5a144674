// The patterns that tell a run's lines apart on one chart.

import { slotStyle } from "./slots.js";

/** Lengths of dashes and gaps, in pixels. */
const PATTERNS = [[], [6, 4], [1.5, 3.5], [9, 3, 1.5, 3], [13, 5], [6, 3, 1.5, 3, 1.5, 3]];

/** @param {number} dash A line's. */
export function dashPattern(dash) {
  return PATTERNS[dash % PATTERNS.length];
}

/**
 * A line's own pattern, followed by that of its run, if runs outnumber the colours.
 *
 * @param {number} slot
 * @param {number} [dash]
 */
export function linePattern(slot, dash = 0) {
  return [...dashPattern(dash), ...slotStyle(slot).dash];
}
