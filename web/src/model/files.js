// Names and contents of downloads. Tags are anyone's text, and must stay text in both.

/** @import { Histogram, UnreadablePoint } from "../api/types.js" */

const MAX_NAME_CHARACTERS = 60;

/**
 * @param {string} title
 * @param {string} extension
 */
export function fileName(title, extension) {
  const safe = title.replace(/[^\p{L}\p{N}_.-]+/gu, "_").replace(/^[_.-]+|[_.]+$/g, "");
  return `${[...safe].slice(0, MAX_NAME_CHARACTERS).join("") || "chart"}.${extension}`;
}

/**
 * What a spreadsheet would take for a formula gets a leading apostrophe, as in the server's CSV.
 *
 * @param {string} text
 */
export function csvText(text) {
  const inert = /^[=+\-@\t\r]/.test(text) ? `'${text}` : text;
  return /[",\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

/**
 * A line for each bin. A histogram with none still gets one, so that no step goes missing.
 *
 * @param {string} run
 * @param {string} tag
 * @param {(Histogram | UnreadablePoint)[]} points
 */
export function histogramCsv(run, tag, points) {
  const names = `${csvText(run)},${csvText(tag)}`;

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
