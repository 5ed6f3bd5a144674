// Gathers stretches into buckets, on the grid that the server would choose. See docs/api.md.

import { clamp } from "../model/numbers.js";
import { finiteCount } from "./curves.js";

/** @import { Buckets, XAxis } from "../api/types.js" */
/** @import { Stretches } from "./types.js" */

/** @typedef {{stretches: Stretches, indexes: number[], places: number[]}} Chosen See `inRange`. */

const MIN_TIME_WIDTH = 2 ** -20;
const MAX_WIDTH = 2 ** 1023;

/**
 * The smallest power of two that covers every place in `limit` buckets.
 *
 * @param {Chosen[]} curves
 * @param {XAxis} x
 * @param {number} limit
 */
export function fitWidth(curves, x, limit) {
  let [low, high] = [Infinity, -Infinity];
  for (const { places } of curves) {
    for (const place of places) {
      low = Math.min(low, place);
      high = Math.max(high, place);
    }
  }

  // Zero is always an edge, so no width joins the two buckets beside it.
  const fits = (/** @type {number} */ width) => {
    const [first, last] = [Math.floor(low / width), Math.floor(high / width)];
    return last - first < limit || (first === -1 && last === 0);
  };

  let width = x === "step" || low > high ? 1 : MIN_TIME_WIDTH;
  while (!fits(width) && width < MAX_WIDTH) {
    width *= 2;
  }
  return width;
}

/**
 * Folds a value into a mean. Unlike a sum, this cannot overflow.
 *
 * @param {number | null} mean
 * @param {number} value
 * @param {number} share The value's, of the new total weight.
 */
function blend(mean, value, share) {
  return (mean ?? 0) * (1 - share) + value * share;
}

/**
 * @param {Chosen} curve
 * @param {number} width
 * @param {(number | null)[]} [smooth] For every stretch, chosen or not.
 * @returns {Buckets}
 */
export function fillBuckets({ stretches: from, indexes, places }, width, smooth) {
  const keys = places.map((place) => Math.floor(place / width));
  const sorted = [...new Set(keys)].sort((a, b) => a - b);
  const rows = new Map(sorted.map((key, row) => [key, row]));

  /** @type {<T>(value: T) => T[]} */
  const column = (value) => sorted.map(() => value);
  const figures = () => column(/** @type {number | null} */ (null));

  const [finite, lines] = [column(0), figures()];
  const to = {
    start: sorted.map((key) => key * width),
    first_step: column(Infinity),
    last_step: column(-Infinity),
    count: column(0),
    min: figures(),
    max: figures(),
    mean: figures(),
    nan: column(0),
    pos_inf: column(0),
    neg_inf: column(0),
  };

  indexes.forEach((i, position) => {
    const row = rows.get(keys[position]) ?? 0;
    to.first_step[row] = Math.min(to.first_step[row], from.first_step[i]);
    to.last_step[row] = Math.max(to.last_step[row], from.last_step[i]);
    to.count[row] += from.count[i];
    to.nan[row] += from.nan[i];
    to.pos_inf[row] += from.pos_inf[i];
    to.neg_inf[row] += from.neg_inf[i];

    const mean = from.mean[i];
    if (mean !== null) {
      const weight = finiteCount(from, i);
      const share = weight / (finite[row] += weight);
      const min = (to.min[row] = Math.min(to.min[row] ?? Infinity, from.min[i] ?? mean));
      const max = (to.max[row] = Math.max(to.max[row] ?? -Infinity, from.max[i] ?? mean));
      to.mean[row] = clamp(blend(to.mean[row], mean, share), [min, max]);
      lines[row] = blend(lines[row], smooth?.[i] ?? 0, share);
    }
  });
  return smooth ? { ...to, smoothed: lines } : to;
}
