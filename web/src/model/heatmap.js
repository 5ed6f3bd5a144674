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
 * @property {Cell[]} cells The bins that hold anything.
 * @property {{min: number, max: number} | null} finite Null where there are no cells.
 */

/** The median, then one and two standard deviations of a normal distribution, then the ends. */
export const QUANTILES = [0, 0.025, 0.16, 0.5, 0.84, 0.975, 1];

const MIN_BINS_USED = 0.8;

/** With less of a bad step between its end bins, its values are taken to lie outside the bins. */
const MIN_INNER_SHARE = 0.25;

/**
 * `heat` is relative to the column's fullest bin, through a square root so that tails show. The
 * server puts what lies outside its bins in the end ones, so those are spread out to the true ends.
 *
 * @param {Histogram} histogram
 * @returns {Cell[]}
 */
function toCells({ edges, counts, min, max }) {
  const bins = counts
    .map((wire, i) => {
      const [from, to, count] = [edges[i], edges[i + 1], wire].map(Number);
      const low = i === 0 && typeof min === "number" ? Math.min(from, min) : from;
      const high = i === counts.length - 1 && typeof max === "number" ? Math.max(to, max) : to;
      return {
        low,
        high,
        count,
        density: high > low ? count * ((to - from) / (high - low)) : count,
      };
    })
    .filter(({ low, high, count, density }) => count > 0 && [low, high, density].every(isFinite));

  const peak = Math.max(...bins.map(({ density }) => density));
  return bins.map(({ density, ...bin }) => ({ ...bin, heat: Math.sqrt(density / peak) || 0 }));
}

/**
 * Whether the bins show where the finite values lie. TensorFlow loses them all to one NaN. PyTorch
 * bins them but loses their extremes, so what is in an end bin may lie anywhere beyond it.
 *
 * @param {Histogram} histogram
 */
function placesFiniteValues({ has_nonfinite, nan, unbinned, counts }) {
  const sum = (/** @type {typeof counts} */ some) => some.map(Number).reduce((a, b) => a + b, 0);
  return (
    !has_nonfinite ||
    typeof nan === "number" ||
    (Boolean(unbinned) && sum(counts.slice(1, -1)) >= MIN_INNER_SHARE * sum(counts))
  );
}

/**
 * @param {Histogram} histogram
 * @param {Cell[]} cells Not empty.
 */
function finiteEnds({ min, max }, cells) {
  return {
    min: typeof min === "number" ? min : cells[0].low,
    max: typeof max === "number" ? max : cells[cells.length - 1].high,
  };
}

/**
 * In step order. Where a step was logged twice, a bad histogram is kept, or else the later one.
 *
 * @param {(Histogram | UnreadablePoint)[]} points
 * @returns {HeatColumn[]}
 */
export function toColumns(points) {
  /** @type {Map<number, Histogram>} */
  const byStep = new Map();
  for (const point of points) {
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
      const cells = placesFiniteValues(histogram) ? toCells(histogram) : [];

      return {
        x: step,
        reach: [step - (before ?? after ?? 1) / 2, step + (after ?? before ?? 1) / 2],
        histogram,
        cells,
        finite: cells.length > 0 ? finiteEnds(histogram, cells) : null,
      };
    });
}

/**
 * The value axis, on which the bad steps have no say in what is usual, unless all are bad.
 *
 * @param {HeatColumn[]} columns
 * @param {ClipMode} mode
 * @param {boolean} troubled
 */
export function fitColumns(columns, mode, troubled) {
  const drawn = columns.filter((column) => column.finite);
  const sound = drawn.filter(({ histogram }) => !histogram.has_nonfinite);

  /** @type {(some: HeatColumn[], end: "min" | "max") => number[]} */
  const ends = (some, end) => some.flatMap(({ finite }) => finite?.[end] ?? []);
  const courses = /** @type {const} */ (["min", "max"]).map((end) => ({
    path: ends(sound.length > 0 ? sound : drawn, end),
    reach: ends(drawn, end),
    troubled,
  }));
  return fitValues(courses, mode);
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
 * @returns {number[]} Empty if it has no cells.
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
 * @param {HeatColumn[]} columns Picked from the whole series, whatever the zoom.
 * @param {Span[]} spans Likewise.
 */
export function describeBadSteps(columns, spans) {
  const first = columns.find(({ histogram }) => histogram.has_nonfinite);
  if (!first) {
    return "";
  }

  const more = spans.reduce((total, span) => total + span.count, 0) - 1;
  const rest = more > 0 ? ` (+${formatCount(more, "step")})` : "";
  return `${more > 0 ? "First at step" : "Step"} ${formatInteger(first.x)}: ${describeBadValues(first.histogram)}${rest}`;
}
