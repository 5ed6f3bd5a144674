// The stops of a step slider over texts or images.

import { groupBy } from "./lists.js";

/** @import { MediaPoint, Range } from "../api/types.js" */

/** @typedef {{x: number, points: MediaPoint[]}} Stop A step, and all that was logged at it. */

/**
 * @param {MediaPoint[]} overview Perhaps thinned.
 * @param {MediaPoint[]} detail Every point of some steps.
 * @returns {Stop[]} In step order.
 */
export function toStops(overview, detail) {
  const byStep = (/** @type {MediaPoint[]} */ points) => groupBy(points, (point) => point.step);
  return [...new Map([...byStep(overview), ...byStep(detail)])]
    .map(([x, points]) => ({ x, points }))
    .sort((a, b) => a.x - b.x);
}

/**
 * From the stop before a step to the one after it: where thinning may hide its neighbours.
 *
 * @param {Stop[]} stops
 * @param {number} step
 * @returns {Range}
 */
export function neighbourhood(stops, step) {
  return [
    stops.findLast(({ x }) => x < step)?.x ?? step,
    stops.find(({ x }) => x > step)?.x ?? step,
  ];
}
