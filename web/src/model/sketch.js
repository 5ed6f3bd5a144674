// The small pictures beside findings and layers: a series boiled down to a line in a band.

import { fitValues } from "./clip.js";
import { formatValue } from "./format.js";
import { columnQuantiles, toColumns } from "./heatmap.js";
import { groupBy } from "./lists.js";
import { clamp, extentOf, quantiles } from "./numbers.js";
import { streaks, toBuckets } from "./traces.js";

/** @import { Histogram, Range, ScalarSeries, UnreadablePoint } from "../api/types.js" */

/**
 * @typedef {object} SketchPoint
 * @property {number} step
 * @property {[low: number, middle: number, high: number] | null} values Null if none is finite.
 * @property {boolean} bad Whether any is not finite.
 */

/**
 * @typedef {object} Sketch
 * @property {SketchPoint[]} points In step order.
 * @property {Range} range Of the value axis.
 * @property {boolean} log
 */

/** Positive values get a log axis if a quarter of them are this many times below the highest. */
const LOG_FROM = 20;
const LOW_SHARE = 0.25;

/** Time per step is the median of a few measurements at each point, which hides short pauses. */
const PACE_POINTS = 32;
const PACE_SAMPLES = 5;

/** The axis of time per step ends at this many times the slow steps, so a pause flattens nothing. */
const PACE_HEADROOM = 1.5;
const SLOW_SHARE = 0.9;

/** @param {SketchPoint[]} points */
function valuesOf(points) {
  return points.flatMap(({ values }) => values ?? []);
}

/**
 * The line is each bucket's mean, and the band reaches its extremes, so that a spike shows.
 *
 * @param {ScalarSeries} series
 * @returns {Sketch}
 */
export function scalarSketch(series) {
  /** @type {SketchPoint[]} */
  const points = toBuckets(series, "step").map(({ x, finite, nonfinite }) => ({
    step: x,
    values: finite && [finite.min, finite.mean, finite.max],
    bad: Object.values(nonfinite).some(Boolean),
  }));

  const range = extentOf(valuesOf(points)) ?? [0, 0];
  const [low = 0] = quantiles(valuesOf(points), [LOW_SHARE]);
  return { points, range, log: range[0] > 0 && range[1] > LOG_FROM * low };
}

/**
 * The line is the median, and the band holds 95% of the values.
 *
 * @param {(Histogram | UnreadablePoint)[]} histograms
 * @returns {Sketch}
 */
export function histogramSketch(histograms) {
  /** @type {SketchPoint[]} */
  const points = toColumns(histograms).map((column) => {
    const [, low, , middle, , high] = columnQuantiles(column);
    const bad = column.histogram.has_nonfinite;
    return { step: column.x, values: column.finite && [low, middle, high], bad };
  });

  const edges = [0, 2].map((i) => points.flatMap(({ values }) => values?.[i] ?? []));
  const courses = edges.map((path) => ({ path, reach: path, troubled: true }));
  return { points, range: fitValues(courses, "extremes").values ?? [0, 0], log: false };
}

/**
 * Seconds per step.
 *
 * @param {ScalarSeries} series In buckets of time.
 * @returns {Sketch}
 */
export function paceSketch({ buckets: { start, first_step } }) {
  const stride = Math.ceil(start.length / (PACE_POINTS * PACE_SAMPLES));

  const samples = [];
  for (let i = stride; i < start.length; i += stride) {
    const steps = first_step[i] - first_step[i - stride];
    if (steps > 0) {
      const seconds = (start[i] - start[i - stride]) / steps;
      samples.push({ place: samples.length, step: first_step[i] - steps / 2, seconds });
    }
  }

  const size = Math.ceil(samples.length / PACE_POINTS);
  const groups = [...groupBy(samples, ({ place }) => Math.floor(place / size)).values()];

  /** @type {SketchPoint[]} */
  const points = groups.map((group) => {
    const [step] = quantiles(
      group.map((sample) => sample.step),
      [0.5],
    );
    const [seconds] = quantiles(
      group.map((sample) => sample.seconds),
      [0.5],
    );
    return { step, values: [seconds, seconds, seconds], bad: false };
  });
  points.sort((a, b) => a.step - b.step);

  const [slow = 0, slowest = 0] = quantiles(valuesOf(points), [SLOW_SHARE, 1]);
  return { points, range: [0, Math.min(slow * PACE_HEADROOM, slowest)], log: false };
}

/**
 * What a reader could not guess from a picture with no axes, if anything.
 *
 * @param {Sketch} sketch
 */
export function describeSketch({ points, log }) {
  const [low, high] = extentOf(valuesOf(points)) ?? [0, 1];
  if (low === high && !points.some(({ bad }) => bad)) {
    return `flat at ${formatValue(low, 3)}`;
  }
  return log ? "log scale" : "";
}

/**
 * A sketch as SVG paths in a square of 100.
 *
 * @param {Sketch} sketch With at least one point.
 * @param {number | null} step The one to point out.
 */
export function layOutSketch({ points, range, log }, step) {
  const [from, to] = extentOf([...points.map((point) => point.step), step ?? points[0].step]) ?? [
    0, 0,
  ];
  const x = (/** @type {number} */ at) => (to > from ? (100 * (at - from)) / (to - from) : 50);

  // Halved, so that the widest range of doubles does not overflow.
  const scale = log ? Math.log : (/** @type {number} */ value) => value / 2;
  const [low, high] = range.map(scale);
  const y = (/** @type {number} */ value) =>
    high > low ? 100 * ((high - scale(clamp(value, range))) / (high - low)) : 50;

  /** @type {(streak: SketchPoint[], i: number) => string[]} */
  const trace = (streak, i) =>
    streak.map(({ step: at, values }) => `${x(at).toFixed(1)} ${y(values?.[i] ?? 0).toFixed(1)}`);

  // The "h0" makes a dot of a lone point.
  const finite = streaks(points, ({ values }) => values !== null);
  const bad = streaks(points, (point) => point.bad);
  return {
    line: finite.map((streak) => `M${trace(streak, 1).join("L")}h0`).join(""),
    band: finite
      .map((streak) => `M${[...trace(streak, 2), ...trace(streak, 0).reverse()].join("L")}z`)
      .join(""),
    bad: bad
      .map((streak) => `M${x(streak[0].step)} 0H${x(streak[streak.length - 1].step)}`)
      .join(""),
    marker: step === null ? "" : `M${x(step)} -10V110`,
  };
}
