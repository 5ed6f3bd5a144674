// Small sums over lists of numbers, safe for long lists and for the largest values.

/** @import { Range } from "../api/types.js" */

/**
 * The range that covers some numbers, or null if there are none.
 *
 * @param {number[]} numbers
 * @returns {Range | null}
 */
export function extentOf(numbers) {
  if (numbers.length === 0) {
    return null;
  }
  return [numbers.reduce((a, b) => Math.min(a, b)), numbers.reduce((a, b) => Math.max(a, b))];
}

/**
 * @param {number} value
 * @param {Range} range
 */
export function clamp(value, [low, high]) {
  return Math.min(Math.max(value, low), high);
}

/**
 * The members nearest to some shares of the way up a list.
 *
 * @param {number[]} numbers Not empty.
 * @param {number[]} shares
 */
export function quantiles(numbers, shares) {
  const sorted = Float64Array.from(numbers).sort();
  return shares.map((share) => sorted[Math.round(share * (sorted.length - 1))]);
}

/**
 * The mean, and the sample's standard deviation.
 *
 * @param {number[]} numbers Not empty.
 */
export function meanAndDeviation(numbers) {
  const { length } = numbers;
  const mean = numbers.reduce((sum, value) => sum + value / length, 0);
  const distance = numbers.reduce((sum, value) => Math.hypot(sum, value - mean), 0);
  return { mean, deviation: length > 1 ? distance / Math.sqrt(length - 1) : 0 };
}

/**
 * @template {{x: number}} T
 * @param {T[]} items Not empty.
 * @param {number} x
 */
export function nearest(items, x) {
  return items.reduce((a, b) => (Math.abs(b.x - x) < Math.abs(a.x - x) ? b : a));
}
