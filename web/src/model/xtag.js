// Puts buckets over steps on the axis of a rising tag, such as tokens or epochs.

import { pool } from "./average.js";
import { formatCount } from "./format.js";
import { groupBy } from "./lists.js";
import { clamp } from "./numbers.js";
import { stepsAlike } from "./tags.js";

/** @import { Range, WireNumber } from "../api/types.js" */
/** @import { Bucket } from "./traces.js" */

/** @typedef {{step: number, value: number}} Knot */

/**
 * A rising tag's value at any step between its first and its last.
 *
 * @typedef {object} Mapping
 * @property {Knot[]} knots In order. Not empty.
 * @property {boolean} holds Whether it keeps each value until the next, as whole epochs do.
 *   Otherwise it runs straight from knot to knot.
 */

/** @typedef {{last_step: number | null, last_time?: WireNumber | null}} End Of a series. */

/**
 * Why a tag cannot place a series: the trial lacks the tag, it does not rise, or the two count
 * their steps differently.
 *
 * @typedef {"lacking" | "falling" | "unlike"} Misfit
 */

/** Series that end within this share of a run's time of each other should end at like steps. */
const TOGETHER = 0.25;

/**
 * Validation is often logged by epochs beside training by batches. The same step then means two
 * moments, and joining the series on it would give a wrong x.
 *
 * @param {End} a
 * @param {End} b
 * @param {number | null} start When their run began.
 */
export function countAlike(a, b, start) {
  const [early, late] = [a, b]
    .map((end) => Number(end.last_time) - (start ?? NaN))
    .sort((x, y) => x - y);
  const together = late - early < late * TOGETHER;
  return !together || stepsAlike([a, b].map((end) => end.last_step ?? 0));
}

/** @param {{x: string, xtag: string}} view A time axis wins over a tag. */
export function axisTag({ x, xtag }) {
  return x === "step" ? xtag : "";
}

/**
 * How many trials have each misfit.
 *
 * @param {{trial: {name: string}, misfit?: Misfit}[]} series
 * @returns {Record<Misfit, number>}
 */
export function countMisfits(series) {
  const count = (/** @type {Misfit} */ kind) =>
    new Set(series.filter(({ misfit }) => misfit === kind).map(({ trial }) => trial.name)).size;
  return { lacking: count("lacking"), falling: count("falling"), unlike: count("unlike") };
}

/**
 * @param {Record<Misfit, number>} counts
 * @param {string} tag
 * @param {string} series What is said to be left out of a run that counts its steps differently.
 */
export function describeMisfits({ lacking, falling, unlike }, tag, series) {
  return [
    lacking && `${formatCount(lacking, "run")} with no ${tag}`,
    falling && `${formatCount(falling, "run")} whose ${tag} does not rise`,
    unlike && `${series} of ${formatCount(unlike, "run")} whose steps are not those of ${tag}`,
  ].filter(Boolean);
}

/** @param {Bucket[]} buckets */
function neverFalls(buckets) {
  return buckets.every(
    ({ finite, nonfinite }, i) =>
      finite &&
      !Object.values(nonfinite).some(Boolean) &&
      finite.min >= (buckets[i - 1]?.finite?.max ?? -Infinity),
  );
}

/**
 * A tag that never falls is at its lowest at a bucket's first step, and at its highest at the last.
 * If it holds, and goes up by one within a bucket, the mean tells at which point.
 *
 * @param {Bucket[]} buckets
 * @param {boolean} holds
 * @returns {Knot[]}
 */
function toKnots(buckets, holds) {
  return buckets.flatMap(({ steps: [first, last], count, finite }) => {
    const { min = 0, max = 0, mean = 0 } = finite ?? {};
    const ends = [
      { step: first, value: min },
      { step: last, value: max },
    ];
    if (!holds || max - min !== 1) {
      return ends;
    }

    const lower = clamp(Math.round((max - mean) * count), [1, count - 1]);
    const step = first + ((last - first) * lower) / (count - 1);
    return [ends[0], { step, value: max }, ends[1]];
  });
}

/**
 * @param {Bucket[]} buckets A tag's, over steps.
 * @returns {Mapping | null} Null unless the tag rises.
 */
export function toMapping(buckets) {
  const ends = toKnots(buckets, false);
  if (!neverFalls(buckets) || !(ends[0]?.value < ends[ends.length - 1]?.value)) {
    return null;
  }

  const [first, last] = [ends[0], ends[ends.length - 1]];
  const holds =
    last.value - first.value < last.step - first.step &&
    ends.every(({ value }) => Number.isInteger(value)) &&
    ends.some(({ step, value }, i) => value === ends[i - 1]?.value && step > ends[i - 1].step);
  return { knots: toKnots(buckets, holds), holds };
}

/**
 * @param {Mapping} mapping
 * @param {Bucket[]} finer Of some of the same steps.
 * @returns {Mapping | null} Null if they show that the tag falls after all.
 */
export function refine({ knots, holds }, finer) {
  const inner = toKnots(finer, holds);
  const before = knots.filter(({ step }) => step < (inner[0]?.step ?? Infinity));
  const after = knots.filter(({ step }) => step > inner[inner.length - 1]?.step);
  return neverFalls(finer) ? { knots: [...before, ...inner, ...after], holds } : null;
}

/**
 * Steps that cover a range of the tag's values, or those nearest to it.
 *
 * @param {Mapping} mapping
 * @param {Range} range
 * @returns {Range}
 */
export function stepsOver({ knots }, [from, to]) {
  const first = knots.findLast(({ value }) => value < from) ?? knots[0];
  const last = knots.find(({ value }) => value > to) ?? knots[knots.length - 1];
  return [Math.floor(first.step), Math.ceil(last.step)];
}

/**
 * The index of the last knot that is not after a step, or -1.
 *
 * @param {Knot[]} knots
 * @param {number} step
 */
function knotUpTo(knots, step) {
  let [low, high] = [-1, knots.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    [low, high] = knots[middle].step <= step ? [middle, high] : [low, middle];
  }
  return low;
}

/**
 * @param {Mapping} mapping
 * @param {number} step
 * @returns {{value: number, estimated: boolean} | null} Null beyond the tag's own steps.
 */
export function valueAt({ knots, holds }, step) {
  const i = knotUpTo(knots, step);
  const [low, high] = [knots[i], knots[i + 1]];
  if (low && (low.step === step || low.value === high?.value)) {
    return { value: low.value, estimated: false };
  }
  if (!low || !high) {
    return null;
  }

  const value = low.value + ((high.value - low.value) * (step - low.step)) / (high.step - low.step);
  return { value: holds ? Math.floor(value) : value, estimated: true };
}

/**
 * The last step at which a rising tag is at most `x`. It is infinite if the tag never got there.
 *
 * @param {Mapping} mapping
 * @param {number} x
 */
export function stepAt({ knots, holds }, x) {
  const i = knots.findLastIndex(({ value }) => value <= x);
  if (i < 0) {
    return -Infinity;
  }

  const [low, high] = [knots[i], knots[i + 1]];
  if (!high) {
    return low.value === x ? Math.floor(low.step) : Infinity;
  }

  const reaches = (/** @type {number} */ value) =>
    low.step + ((value - low.value) * (high.step - low.step)) / (high.value - low.value);
  return holds ? Math.ceil(reaches(Math.floor(x) + 1)) - 1 : Math.floor(reaches(x));
}

/**
 * Cuts some steps in two, if a tag that holds goes up by one in them.
 *
 * @param {Mapping} mapping
 * @param {Range} steps
 * @returns {Range[]}
 */
export function epochsOf(mapping, [first, last]) {
  const [low, high] = [valueAt(mapping, first), valueAt(mapping, last)];
  if (!low || !high || high.value - low.value !== 1) {
    return [[first, last]];
  }

  const end = clamp(stepAt(mapping, low.value), [first, last - 1]);
  return [
    [first, end],
    [end + 1, last],
  ];
}

/**
 * Buckets that land in one place become one, so a whole epoch has its mean and its range. Those
 * beyond the tag's own steps have no known place, and are left out.
 *
 * @param {Bucket[]} buckets Over steps.
 * @param {Mapping} mapping
 * @returns {Bucket[]}
 */
export function placeBuckets(buckets, mapping) {
  const { knots, holds } = mapping;

  // Whole epochs are exact if it is known where each ends, and no bucket lies across an end.
  const valueOf = (/** @type {number} */ step) => valueAt(mapping, step)?.value ?? NaN;
  const rough =
    holds &&
    (knots.some(({ step }) => !Number.isInteger(step)) ||
      buckets.some(({ steps }) => valueOf(steps[0]) < valueOf(steps[1])));

  const placed = buckets.flatMap((bucket) => {
    const [first, last] = bucket.steps;
    const low = valueAt(mapping, Math.max(first, Math.min(last, knots[0].step)));
    const high = valueAt(mapping, Math.min(last, Math.max(first, knots[knots.length - 1].step)));
    if (!low || !high) {
      return [];
    }

    // One that lies across the end of an epoch goes with the epoch that has more of it.
    const middle = holds && high.value - low.value === 1 && valueAt(mapping, bucket.x);

    /** @type {Range} */
    const span = middle ? [middle.value, middle.value] : [low.value, high.value];
    const estimated = holds ? rough : low.estimated || high.estimated;
    return { ...bucket, x: span[0] / 2 + span[1] / 2, span, estimated };
  });
  return [...groupBy(placed, ({ x }) => x).values()].map((same) =>
    same[1] ? pool(same) : same[0],
  );
}
