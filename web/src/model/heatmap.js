// Turns a series of histograms into the columns of a heat map, and puts its bad steps into words.

import { fitValues } from "./clip.js";
import { formatCount, formatInteger } from "./format.js";
import { clamp, extentOf } from "./numbers.js";
import { NONFINITE_LANES } from "./traces.js";

/** @import { Histogram, Range, Span, UnreadablePoint } from "../api/types.js" */
/** @import { ClipMode } from "./clip.js" */

/** @typedef {{low: number, high: number, count: number, heat: number}} Cell */

/**
 * @typedef {object} HeatColumn
 * @property {number} x Its step.
 * @property {Range} reach The steps that it covers: halfway to each neighbour.
 * @property {Histogram} histogram
 * @property {Cell[]} cells The bins that hold anything; none at a bad step.
 * @property {{min: number, max: number} | null} finite Null where there are no cells.
 */

/** The median, then one and two standard deviations of a normal distribution, then the ends. */
export const QUANTILES = [0, 0.025, 0.16, 0.5, 0.84, 0.975, 1];

const MIN_BINS_USED = 0.8;

/**
 * `heat` is relative to the column's fullest bin, through a square root so that tails show. The
 * server puts what lies outside its bins in the end ones, so those are spread out to the true ends.
 *
 * @param {Histogram} histogram
 * @returns {Cell[]}
 */
function toCells({ edges, counts, min, max }) {
  const peak = Math.max(...counts.map(Number));

  return counts
    .map((wire, i) => {
      const from = Number(edges[i]);
      const to = Number(edges[i + 1]);
      const count = Number(wire);
      const low = i === 0 ? Math.min(from, Number(min)) : from;
      const high = i === counts.length - 1 ? Math.max(to, Number(max)) : to;
      const thinning = high > low ? (to - from) / (high - low) : 1;
      return { low, high, count, heat: Math.sqrt((count / peak) * thinning) };
    })
    .filter(
      (cell) => cell.count > 0 && isFinite(cell.low) && isFinite(cell.high) && isFinite(cell.heat),
    );
}

/**
 * In step order. Where a step was logged twice, a bad histogram is kept, or else the later one.
 *
 * @param {(Histogram | UnreadablePoint)[]} points
 * @param {Range} [range]
 * @returns {HeatColumn[]}
 */
export function toColumns(points, [from, to] = [-Infinity, Infinity]) {
  /** @type {Map<number, Histogram>} */
  const byStep = new Map();
  for (const point of points.filter(({ step }) => step >= from && step <= to)) {
    if (!("error" in point) && !byStep.get(point.step)?.has_nonfinite) {
      byStep.set(point.step, point);
    }
  }

  const steps = [...byStep.keys()].sort((a, b) => a - b);
  return [...byStep.values()]
    .sort((a, b) => a.step - b.step)
    .map((histogram, i) => {
      const { step } = histogram;
      const before = i > 0 ? step - steps[i - 1] : undefined;
      const after = i + 1 < steps.length ? steps[i + 1] - step : undefined;
      const cells = histogram.has_nonfinite ? [] : toCells(histogram);

      return {
        x: step,
        reach: [step - (before ?? after ?? 1) / 2, step + (after ?? before ?? 1) / 2],
        histogram,
        cells,
        finite:
          cells.length > 0 ? { min: Number(histogram.min), max: Number(histogram.max) } : null,
      };
    });
}

/**
 * The value axis, which goes by the finite steps alone.
 *
 * @param {HeatColumn[]} columns
 * @param {ClipMode} mode
 * @param {boolean} troubled
 */
export function fitColumns(columns, mode, troubled) {
  const ranges = columns.flatMap((column) => column.finite ?? []);
  const paths = [ranges.map(({ min }) => min), ranges.map(({ max }) => max)];
  return fitValues(
    paths.map((path) => ({ path, reach: path, troubled })),
    mode,
  );
}

/**
 * The server's bins span every finite value, even those of a bad or clipped step, which can be
 * vast. This says whether so many are wasted that the axis' range should be binned instead.
 *
 * @param {HeatColumn[]} columns On shared bins.
 * @param {Range} values
 */
export function wastesBins(columns, [low, high]) {
  const edges = columns.find((column) => column.finite)?.histogram.edges ?? [];
  const binned = extentOf(edges.map(Number));
  return binned !== null && high - low < (binned[1] - binned[0]) * MIN_BINS_USED;
}

/**
 * A column's values at `QUANTILES`, taking each bin's values to be spread evenly.
 *
 * @param {HeatColumn} column
 * @returns {number[]} Empty at a bad step.
 */
export function columnQuantiles({ cells, finite }) {
  if (!finite) {
    return [];
  }

  const total = cells.reduce((sum, cell) => sum + cell.count, 0);
  return QUANTILES.map((share) => {
    let rest = share * total;
    for (const { low, high, count } of share > 0 && share < 1 ? cells : []) {
      if (rest <= count) {
        return clamp(low + (high - low) * (rest / count), [finite.min, finite.max]);
      }
      rest -= count;
    }
    return share === 0 ? finite.min : finite.max;
  });
}

/**
 * How many values were bad, as far as the writer left enough to tell.
 *
 * @param {Histogram} histogram
 */
export function describeBadValues(histogram) {
  const { count, unbinned } = histogram;
  const total = typeof count === "number" ? ` of ${formatCount(count, "value")}` : "";

  const exact = NONFINITE_LANES.flatMap(({ kind, label }) => {
    const found = histogram[kind];
    return found ? [`${formatInteger(found)} ${label}`] : [];
  });
  if (exact.length > 0) {
    return exact.join(", ") + total;
  }
  return unbinned ? `${formatInteger(unbinned)}${total} non-finite` : "count not recorded";
}

/**
 * A line on the bad steps, or "" if there are none. Columns are thinned, so the number of steps
 * comes from the spans.
 *
 * @param {HeatColumn[]} columns
 * @param {Span[]} spans
 */
export function describeBadSteps(columns, spans) {
  const first = columns.find(({ histogram }) => histogram.has_nonfinite);
  if (!first) {
    return "";
  }

  const more = spans.reduce((total, span) => total + span.count, 0) - 1;
  const rest = more > 0 ? ` (+${formatCount(more, "step")})` : "";
  return `Step ${formatInteger(first.x)}: ${describeBadValues(first.histogram)}${rest}`;
}
