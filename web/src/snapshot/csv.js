// A chart's scalars as CSV: points as the server writes them, or the stretches that replaced them.

import { csvCell } from "../model/csv.js";
import { smoothed } from "./curves.js";

/** @import { Chosen } from "./buckets.js" */
/** @import { Curve } from "./types.js" */

const POINT_COLUMNS = /** @type {const} */ (["step", "time", "value"]);

const STRETCH_COLUMNS = /** @type {const} */ ([
  "first_step",
  "last_step",
  "first_time",
  "last_time",
  "count",
  "min",
  "max",
  "mean",
  "nan",
  "pos_inf",
  "neg_inf",
]);

/**
 * If any series was reduced, all get the columns of stretches: a mean must not pass for a point.
 *
 * @param {(Chosen & {run: string, tag: string, curve: Curve, superseded?: true})[]} curves
 * @param {number} weight Of the smoothing, or 0.
 */
export function scalarsCsv(curves, weight) {
  const exact = curves.every(({ curve }) => "points" in curve);
  const marked = curves.some(({ superseded, indexes }) => superseded && indexes.length > 0);
  const header = [
    ...["run", "tag", ...(exact ? POINT_COLUMNS : STRETCH_COLUMNS)],
    ...(weight ? ["smoothed"] : []),
    ...(marked ? ["superseded"] : []),
  ];

  const lines = curves.flatMap(({ run, tag, curve, stretches, indexes, superseded = false }) => {
    const names = `${csvCell(run)},${csvCell(tag)}`;
    const columns = [
      ...(exact && "points" in curve
        ? POINT_COLUMNS.map((name) => curve.points[name])
        : STRETCH_COLUMNS.map((name) => stretches[name])),
      ...(weight ? [smoothed(stretches, weight)] : []),
    ];
    const mark = marked ? [superseded] : [];
    return indexes.map((i) => [names, ...columns.map((column) => column[i]), ...mark].join());
  });
  return [header.join(), ...lines, ""].join("\n");
}
