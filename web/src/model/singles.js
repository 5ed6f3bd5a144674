// The figures of a tag that has one point.

import { meanAndDeviation } from "./numbers.js";

/** @import { Summary } from "../api/types.js" */
/** @import { Line } from "./board.js" */

/**
 * Each line's value, which for a group is the mean over those of its trials that have one.
 *
 * @param {Line[]} lines
 * @param {Summary[]} summaries
 */
export function singleValues(lines, summaries) {
  const byFolder = new Map(summaries.map(({ run, last }) => [run, last]));

  return lines.map((line) => {
    const ofLine = new Set(line.folders);
    const values = (line.run.members ?? [line.run]).flatMap(({ folders }) =>
      folders
        .flatMap((folder) => (ofLine.has(folder) ? (byFolder.get(folder) ?? []) : []))
        .slice(0, 1)
        .map(Number),
    );
    const { mean, deviation } = meanAndDeviation(values);
    return { line, mean, deviation, count: values.length };
  });
}
