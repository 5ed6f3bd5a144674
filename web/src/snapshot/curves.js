// A scalar series as columns of stretches. An exact point is a stretch of one, so that the same
// code serves series that were reduced and series that were not.

/** @import { Neighbour } from "../api/scalars.js" */
/** @import { Range, Span, WireNumber, XAxis } from "../api/types.js" */
/** @import { Curve, ExactPoints, Stretches } from "./types.js" */

/** @type {WeakMap<Curve, Stretches>} */
const converted = new WeakMap();

/**
 * @param {ExactPoints} points
 * @returns {Stretches}
 */
function fromPoints({ step, time, value }) {
  const times = time.map(Number);
  const finite = value.map((one) => (typeof one === "number" ? one : null));
  const countOf = (/** @type {string} */ name) => value.map((one) => Number(one === name));

  return {
    first_step: step,
    last_step: step,
    first_time: times,
    last_time: times,
    count: step.map(() => 1),
    nan: countOf("NaN"),
    pos_inf: countOf("Infinity"),
    neg_inf: countOf("-Infinity"),
    min: finite,
    max: finite,
    mean: finite,
  };
}

/** @param {Curve} curve */
export function toStretches(curve) {
  const stretches =
    converted.get(curve) ??
    ("points" in curve
      ? fromPoints(curve.points)
      : {
          ...curve.stretches,
          first_time: curve.stretches.first_time.map(Number),
          last_time: curve.stretches.last_time.map(Number),
        });
  converted.set(curve, stretches);
  return stretches;
}

/**
 * @param {Stretches} stretches
 * @param {number} i
 */
export function finiteCount({ count, nan, pos_inf, neg_inf }, i) {
  return count[i] - nan[i] - pos_inf[i] - neg_inf[i];
}

/**
 * A point's value, or the mean of a longer stretch.
 *
 * @param {Stretches} stretches
 * @param {number} i
 * @returns {WireNumber}
 */
export function valueOf({ mean, nan, pos_inf }, i) {
  return mean[i] ?? (nan[i] ? "NaN" : pos_inf[i] ? "Infinity" : "-Infinity");
}

/**
 * The lowest and highest values of those stretches that end by a step. Within a stretch of several
 * points, their step is taken to be its first.
 *
 * @param {Stretches} stretches
 * @param {number[]} indexes
 * @param {number} end
 */
export function extremes({ min, max, first_step, last_step }, indexes, end) {
  const finite = indexes.filter((i) => min[i] !== null && last_step[i] <= end);
  const low = finite.reduce((a, b) => (Number(min[b]) < Number(min[a]) ? b : a), finite[0]);
  const high = finite.reduce((a, b) => (Number(max[b]) > Number(max[a]) ? b : a), finite[0]);
  return {
    min: min[low] ?? null,
    step_of_min: first_step[low] ?? null,
    max: max[high] ?? null,
    step_of_max: first_step[high] ?? null,
  };
}

/**
 * The stretches that reach into a range, and where each is on the axis: at its first point, unless
 * that is before the range.
 *
 * @param {Stretches} stretches
 * @param {{x: XAxis, range: Range, runStart: number}} axis
 */
export function inRange(stretches, { x, range: [from, to], runStart }) {
  const { first_step, last_step, first_time, last_time } = stretches;
  const [firsts, lasts] = x === "step" ? [first_step, last_step] : [first_time, last_time];
  const origin = x === "relative" ? runStart : 0;
  const [indexes, places] = /** @type {number[][]} */ ([[], []]);

  for (let i = 0; i < firsts.length; i++) {
    const first = firsts[i] - origin;
    const last = lasts[i] - origin;
    const place = first >= from ? first : last;
    if (last >= from && first <= to && Number.isFinite(place)) {
      indexes.push(i);
      places.push(place);
    }
  }
  return { indexes, places };
}

/**
 * The nearest stretch on each side of a range.
 *
 * @param {Stretches} stretches
 * @param {{x: XAxis, range: Range, runStart: number}} axis
 * @param {(number | null)[]} [smooth]
 */
export function neighbours(stretches, axis, smooth) {
  const [from, to] = axis.range;
  const inside = new Set(inRange(stretches, axis).indexes);
  const { indexes, places } = inRange(stretches, { ...axis, range: [-Infinity, Infinity] });

  /**
   * @param {(place: number) => number} distance Positive on the side that is wanted.
   * @param {boolean} last Whether it is the last written of several in one place, or the first.
   * @returns {Neighbour | null}
   */
  function nearest(distance, last) {
    let [i, x] = [-1, NaN];
    places.forEach((place, position) => {
      const outside = distance(place) > 0 && !inside.has(indexes[position]);
      if (outside && (place === x ? last : !(distance(place) > distance(x)))) {
        [i, x] = [indexes[position], place];
      }
    });

    const step = stretches.first_step[i];
    return i < 0 ? null : { x, step, value: valueOf(stretches, i), smoothed: smooth?.[i] };
  }

  return {
    before: nearest((place) => from - place, true),
    after: nearest((place) => place - to, false),
  };
}

/**
 * TensorBoard's debiased moving average at each stretch, or null where that has no finite point.
 * It is exact for single points. A longer stretch counts as that many points at its mean.
 *
 * @param {Stretches} stretches
 * @param {number} weight Above 0 and below 1.
 */
export function smoothed(stretches, weight) {
  let average = 0;
  let bias = 1;

  return stretches.mean.map((mean, i) => {
    if (mean === null) {
      return null;
    }

    // How much of the past is left at the stretch's end, and on average along it.
    const count = finiteCount(stretches, i);
    const atEnd = count === 1 ? weight : weight ** count;
    const along = count === 1 ? weight : (weight * (1 - atEnd)) / (1 - weight) / count;

    const value = (average * along + (1 - along) * mean) / (1 - bias * along);
    average = average * atEnd + (1 - atEnd) * mean;
    bias *= atEnd;
    return value;
  });
}

/**
 * Joins neighbours that have non-finite points.
 *
 * @param {Span[]} parts In the order of the log. `count` is of the non-finite points.
 */
export function joinSpans(parts) {
  /** @type {Span[]} */
  const spans = [];

  parts.forEach((part, i) => {
    if (part.count > 0 && parts[i - 1]?.count > 0) {
      spans[spans.length - 1].last_step = part.last_step;
      spans[spans.length - 1].count += part.count;
    } else if (part.count > 0) {
      spans.push({ ...part });
    }
  });
  return spans;
}
