// The stops of a step slider over texts, images, audio or curves.

/** @import { StepSeries } from "../api/types.js" */

/**
 * Every step at which any of the series has a point, rising.
 *
 * @param {StepSeries[]} series
 */
export function toStops(series) {
  return [...new Set(series.flatMap(({ steps }) => steps))].sort((a, b) => a - b);
}

/**
 * The number of the stop that is nearest to a step, or of the last if none was chosen.
 *
 * @param {number[]} stops Not empty.
 * @param {number | undefined} step
 */
export function stopIndex(stops, step = Infinity) {
  const after = stops.findIndex((stop) => stop >= step);
  if (after < 0) {
    return stops.length - 1;
  }
  return after > 0 && step - stops[after - 1] <= stops[after] - step ? after - 1 : after;
}

/**
 * Where each run stood at a step: at its last point up to there. One with none yet is left out.
 *
 * @param {StepSeries[]} series
 * @param {number} step
 */
export function standings(series, step) {
  return series
    .map(({ run, steps }) => ({
      run,
      step: steps.reduce((last, each) => (each <= step && each > last ? each : last), -Infinity),
    }))
    .filter((standing) => standing.step > -Infinity);
}
