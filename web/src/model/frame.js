// Lays out a chart: the plot area, its axes, and the lanes that hold values no axis has a place
// for. Everything is in CSS pixels from the chart's top left corner.

import { DIGIT_PX, stepAxis, valueAxis } from "./axis.js";

/** @import { Range } from "../api/types.js" */
/** @import { Axis } from "./axis.js" */

/** @typedef {{width: number, height: number}} Size */
/** @typedef {{label: string, side: "top" | "bottom"}} Lane */

/**
 * @typedef {object} Frame
 * @property {Size} size
 * @property {{left: number, top: number, right: number, bottom: number}} area
 * @property {Axis} x
 * @property {Axis} y
 * @property {Map<string, number>} lanes The middle of each lane, by label.
 */

export const LANE_PX = 14;

const MARGIN = { top: 2, right: 14, bottom: 24 };
const MIN_GUTTER_PX = 44;
const GUTTER_PADDING_PX = 14;

/** Keeps marks at the ends of the data from being cut in half. */
const INSET_PX = 6;

/**
 * @param {Size} size
 * @param {{steps: Range, values: Range | null, lanes: Lane[]}} content
 * @returns {Frame}
 */
export function layOut(size, { steps, values, lanes }) {
  const top = MARGIN.top;
  const bottom = size.height - MARGIN.bottom;
  const right = size.width - MARGIN.right;

  const above = lanes.filter((lane) => lane.side === "top");
  const below = lanes.filter((lane) => lane.side === "bottom");
  const middles = new Map();
  above.forEach((lane, i) => middles.set(lane.label, top + (i + 0.5) * LANE_PX));
  below.forEach((lane, i) => middles.set(lane.label, bottom - (i + 0.5) * LANE_PX));

  const y = valueAxis(values ?? [0, 1], [
    bottom - below.length * LANE_PX - INSET_PX,
    top + above.length * LANE_PX + INSET_PX,
  ]);
  const ticks = values ? y.ticks : [];

  const labels = [...ticks, ...lanes].map(({ label }) => label.length * DIGIT_PX);
  const left = Math.max(MIN_GUTTER_PX, Math.round(Math.max(...labels) + GUTTER_PADDING_PX));

  return {
    size,
    area: { left, top, right, bottom },
    x: stepAxis(steps, [left + INSET_PX, right - INSET_PX]),
    y: { ...y, ticks },
    lanes: middles,
  };
}

/**
 * The range that covers some numbers, or null if there are none.
 *
 * @param {number[]} numbers
 * @returns {Range | null}
 */
export function extentOf(numbers) {
  if (numbers.length === 0) {
    return null;
  }
  return [numbers.reduce((a, b) => Math.min(a, b)), numbers.reduce((a, b) => Math.max(a, b))];
}

/**
 * The whole steps that a drag between two pixels covers, or null if it cannot be narrowed so far.
 *
 * @param {Axis} x
 * @param {Range} pixels In either order.
 * @returns {Range | null}
 */
export function draggedSteps(x, pixels) {
  const from = Math.floor(x.valueAt(Math.min(...pixels)));
  const to = Math.ceil(x.valueAt(Math.max(...pixels)));
  return from < to ? [from, to] : null;
}
