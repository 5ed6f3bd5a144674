// The points of a precision-recall curve: those that are drawn, the one that is read, and as CSV.

import { csvCell } from "./csv.js";

/** @import { MediaPoint } from "../api/types.js" */

/** @typedef {Record<(typeof FIGURES)[number], number>} CurvePoint */

const FIGURES = /** @type {const} */ ([
  "thresholds",
  "precision",
  "recall",
  "true_positives",
  "false_positives",
  "true_negatives",
  "false_negatives",
]);

/**
 * Where nothing passes the threshold there is no precision, though writers log 0. Those points are
 * left out, unless the writer gave no counts at all.
 *
 * @param {MediaPoint} logged
 * @returns {CurvePoint[]}
 */
export function curvePoints(logged) {
  const points = (logged.thresholds ?? []).map((_, i) => {
    const figures = FIGURES.map((name) => [name, Number(logged[name]?.[i])]);
    return /** @type {CurvePoint} */ (Object.fromEntries(figures));
  });
  const passing = points.filter((point) => point.true_positives + point.false_positives !== 0);

  return passing.length > 0 || points.every(({ precision }) => precision === 0) ? passing : points;
}

/** @param {CurvePoint} point */
export function isPlaced({ precision, recall }) {
  return Number.isFinite(precision) && Number.isFinite(recall);
}

/**
 * The point of the nearest recall. Many thresholds can have one recall, and precision decides.
 *
 * @param {CurvePoint[]} points Not empty.
 * @param {number} recall
 * @param {number} precision
 */
export function nearestPoint(points, recall, precision) {
  /** @type {(a: CurvePoint, b: CurvePoint) => number} */
  const compare = (a, b) =>
    Math.abs(a.recall - recall) - Math.abs(b.recall - recall) ||
    Math.abs(a.precision - precision) - Math.abs(b.precision - precision);
  return points.reduce((best, point) => (compare(point, best) < 0 ? point : best));
}

/**
 * A line for each threshold of each curve.
 *
 * @param {string} tag
 * @param {MediaPoint[]} curves
 */
export function curvesCsv(tag, curves) {
  const lines = curves.flatMap((curve) =>
    (curve.thresholds ?? []).map((_, i) =>
      [
        csvCell(curve.run),
        csvCell(tag),
        curve.step,
        FIGURES.map((name) => curve[name]?.[i]),
      ].join(),
    ),
  );
  return [`run,tag,step,threshold,${FIGURES.slice(1)}`, ...lines, ""].join("\n");
}
