// Lays out a chart: the plot area, its axes, and the lanes that hold values no axis has a place
// for. Everything is in CSS pixels from the chart's top left corner.

import { DIGIT_PX, logAxis, valueAxis, xAxis } from "./axis.js";
import { formatBytes } from "./format.js";
import { clamp } from "./numbers.js";

/** @import { Range, XAxis } from "../api/types.js" */
/** @import { Axis } from "./axis.js" */

/** @typedef {{width: number, height: number}} Size */

/**
 * @typedef {object} Lane
 * @property {string} label
 * @property {"top" | "bottom"} side
 * @property {number} rows Runs that break at the same step would hide each other in a single row.
 */

/**
 * @typedef {object} Frame
 * @property {Size} size
 * @property {{left: number, top: number, right: number, bottom: number}} area
 * @property {Range} between The top and bottom of what the lanes leave of the area.
 * @property {Range} span What `x` covers.
 * @property {XAxis} xMode What `x` measures.
 * @property {Axis} x
 * @property {Axis} y
 * @property {Map<string, number[]>} lanes The middles of each lane's rows, by its label.
 */

const ROW_PX = 9;
const LANE_GAP_PX = 4;

const MARGIN = { top: 2, right: 14, bottom: 24 };
const MIN_GUTTER_PX = 44;
const GUTTER_PADDING_PX = 14;

/** Keeps marks at the ends of the data from being cut in half. */
const INSET_PX = 6;

/** Canvases misdraw lines to points very far outside them. */
const OVERSHOOT_PX = 20_000;

/** Values that come this close to zero, as a share of their range, get it on their axis. */
const NEAR_ZERO = 0.1;

/** Ticks are round already, and must stay apart: a terabyte disk fills by kilobytes. */
const BYTE_TICK_DIGITS = 12;

/**
 * @param {Range} values
 * @returns {Range}
 */
function reachZero([low, high]) {
  return [
    low > 0 && low < high * NEAR_ZERO ? 0 : low,
    high < 0 && high > low * NEAR_ZERO ? 0 : high,
  ];
}

/**
 * Stacks lanes inward from an edge of the plot area.
 *
 * @param {Lane[]} lanes
 * @param {number} edge
 * @param {1 | -1} direction
 */
function stack(lanes, edge, direction) {
  /** @type {Frame["lanes"]} */
  const rowsByLabel = new Map();
  let end = edge;

  for (const { label, rows } of lanes) {
    const first = end + (direction * (LANE_GAP_PX + ROW_PX)) / 2;
    const middles = Array.from({ length: rows }, (_, row) => first + direction * row * ROW_PX);
    rowsByLabel.set(label, middles);
    end += direction * (LANE_GAP_PX + rows * ROW_PX);
  }
  return { rowsByLabel, end };
}

/**
 * @param {Size} size
 * @param {{span: Range, values: Range | null, lanes: Lane[], xMode?: XAxis, log?: boolean,
 *   bytes?: boolean}} content
 * @returns {Frame}
 */
export function layOut(size, { span, values, lanes, xMode = "step", log, bytes }) {
  const top = MARGIN.top;
  const bottom = size.height - MARGIN.bottom;
  const right = size.width - MARGIN.right;

  const on = (/** @type {Lane["side"]} */ side) => lanes.filter((lane) => lane.side === side);
  const above = stack(on("top"), top, 1);
  const below = stack(on("bottom"), bottom, -1);

  /** @type {Range} */
  const pixels = [below.end - INSET_PX, above.end + INSET_PX];
  const y =
    log && values ? logAxis(values, pixels) : valueAxis(reachZero(values ?? [0, 1]), pixels);
  const ticks = (values ? y.ticks : []).map(({ at, label }) => ({
    at,
    label: bytes ? formatBytes(Number(label), BYTE_TICK_DIGITS) : label,
  }));

  const labels = [...ticks, ...lanes].map(({ label }) => label.length * DIGIT_PX);
  const left = Math.max(MIN_GUTTER_PX, Math.round(Math.max(...labels) + GUTTER_PADDING_PX));

  const x = xAxis(span, [left + INSET_PX, right - INSET_PX], xMode);
  const fitting = x.ticks.filter(
    ({ at, label }) => at + (label.length * DIGIT_PX) / 2 <= size.width,
  );

  return {
    size,
    area: { left, top, right, bottom },
    between: [above.end, below.end],
    span,
    xMode,
    x: { ...x, ticks: fitting },
    y: { ...y, ticks, place: (value) => clamp(y.place(value), [-OVERSHOOT_PX, OVERSHOOT_PX]) },
    lanes: new Map([...above.rowsByLabel, ...below.rowsByLabel]),
  };
}
