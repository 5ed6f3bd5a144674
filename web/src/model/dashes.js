// The patterns that tell a run's lines apart on one chart.

/** Lengths of dashes and gaps, in pixels. */
const PATTERNS = [[], [6, 4], [1.5, 3.5], [9, 3, 1.5, 3], [13, 5], [6, 3, 1.5, 3, 1.5, 3]];

export const PATTERN_COUNT = PATTERNS.length;

/** @param {number} dash A line's. */
export function dashPattern(dash) {
  return PATTERNS[dash % PATTERN_COUNT];
}
