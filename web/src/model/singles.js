// The figures of a tag that has one point.

import { meanAndDeviation } from "./numbers.js";
import { seriesOfPart, trialsOf } from "./runs.js";

/** @import { Summary } from "../api/types.js" */
/** @import { Line } from "./board.js" */

/**
 * Each line's value, which for a group is the mean over those of its trials that have one. Of a
 * trial that was resumed in a new folder, it is the newest.
 *
 * @param {Line[]} lines
 * @param {Summary[]} summaries
 */
export function singleValues(lines, summaries) {
  const byFolder = new Map(summaries.map(({ run, last }) => [run, last]));

  return lines.map((line) => {
    const values = trialsOf([line.run]).flatMap((trial) =>
      seriesOfPart(byFolder, trial, line.part).slice(-1).map(Number),
    );
    const { mean, deviation } = meanAndDeviation(values);
    return { line, mean, deviation, count: values.length };
  });
}
