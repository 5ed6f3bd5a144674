// Writes the CSV that the page makes itself. Names are anyone's text, and must stay text.

/** @import { Histogram, UnreadablePoint } from "../api/types.js" */

/** Spreadsheets skip white space before a formula. */
const FORMULA = /^[ \t\r\n]*[=+\-@]|^[\t\r]/;

/** Spreadsheets in many countries split at semicolons, and would start a new cell there. */
const NEEDS_QUOTES = /[,;"\t\r\n]/;

/**
 * A name as one cell, to the byte as server/api/csv.c writes it.
 *
 * @param {string} name
 */
export function csvCell(name) {
  const text = (FORMULA.test(name) ? `'${name}` : name).replaceAll("\0", "\\x00");
  return NEEDS_QUOTES.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/**
 * A line for each bin. A histogram with none still gets one, so that no step goes missing.
 *
 * @param {string} run
 * @param {string} tag
 * @param {(Histogram | UnreadablePoint)[]} points
 */
export function histogramCsv(run, tag, points) {
  const names = `${csvCell(run)},${csvCell(tag)}`;

  const lines = points.flatMap((point) => {
    if ("error" in point) {
      return `${names},${point.step},,,,,`;
    }
    const { step, time, edges, counts, has_nonfinite } = point;
    const bins = counts.map((count, i) => `${edges[i]},${edges[i + 1]},${count}`);
    return (bins.length > 0 ? bins : [",,"]).map((b) =>
      [names, step, time, b, has_nonfinite].join(),
    );
  });
  return ["run,tag,step,time,low,high,count,has_nonfinite", ...lines, ""].join("\n");
}
