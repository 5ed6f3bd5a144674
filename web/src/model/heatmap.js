// Turns a series of histograms into the columns of a heat map, and puts its bad steps into words.

import { formatCount, formatInteger } from "./format.js";
import { extentOf } from "./frame.js";
import { NONFINITE_LANES } from "./traces.js";

/** @import { Histogram, Range, Span, UnreadablePoint } from "../api/types.js" */

/** @typedef {{low: number, high: number, count: number, heat: number}} Cell */

/**
 * @typedef {object} Column
 * @property {number} step
 * @property {Range} reach The steps that it covers: halfway to each neighbour.
 * @property {Histogram} histogram
 * @property {Cell[]} cells The bins that hold anything; none at a bad step.
 */

/**
 * `heat` is relative to the column's fullest bin, through a square root so that tails show.
 *
 * @param {Histogram} histogram
 * @returns {Cell[]}
 */
function toCells({ edges, counts }) {
  const bins = counts
    .map((count, i) => ({
      low: Number(edges[i]),
      high: Number(edges[i + 1]),
      count: Number(count),
    }))
    .filter(({ low, high, count }) => count > 0 && [low, high, count].every(Number.isFinite));

  const peak = Math.max(...bins.map((bin) => bin.count));
  return bins.map((bin) => ({ ...bin, heat: Math.sqrt(bin.count / peak) }));
}

/**
 * In step order. Where a step was logged twice, a bad histogram is kept, or else the later one.
 *
 * @param {(Histogram | UnreadablePoint)[]} points
 * @param {Range} [range]
 * @returns {Column[]}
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

      return {
        step,
        reach: [step - (before ?? after ?? 1) / 2, step + (after ?? before ?? 1) / 2],
        histogram,
        cells: histogram.has_nonfinite ? [] : toCells(histogram),
      };
    });
}

/**
 * The steps that the columns cover, and the values that their finite steps do.
 *
 * @param {Column[]} columns
 */
export function measureColumns(columns) {
  return {
    steps: extentOf(columns.flatMap((column) => column.reach)),
    values: extentOf(columns.flatMap(({ cells }) => cells.flatMap(({ low, high }) => [low, high]))),
  };
}

/**
 * The server's bins also span the finite values within a bad tensor, which can be vast. If that
 * leaves the finite steps under half of them, this gives the range to bin on instead.
 *
 * @param {(Histogram | UnreadablePoint)[]} points On shared bins.
 * @returns {Range | null}
 */
export function tighterRange(points) {
  const finite = points.flatMap((point) => ("error" in point || point.has_nonfinite ? [] : point));
  const filled = finite.filter((histogram) => Number(histogram.count) > 0);

  const used = extentOf(filled.flatMap(({ min, max }) => [Number(min), Number(max)]));
  const binned = extentOf(filled[0]?.edges.map(Number) ?? []);
  return used && binned && used[1] - used[0] < (binned[1] - binned[0]) / 2 ? used : null;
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
 * @param {Column[]} columns
 * @param {Span[]} spans
 */
export function describeBadSteps(columns, spans) {
  const first = columns.find(({ histogram }) => histogram.has_nonfinite);
  if (!first) {
    return "";
  }

  const more = spans.reduce((total, span) => total + span.count, 0) - 1;
  const rest = more > 0 ? ` (+${formatCount(more, "step")})` : "";
  return `Step ${formatInteger(first.step)}: ${describeBadValues(first.histogram)}${rest}`;
}
