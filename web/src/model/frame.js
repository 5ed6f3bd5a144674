// Lays out a chart: the plot area, its axes, and the lanes that hold values no axis has a place
// for. Everything is in CSS pixels from the chart's top left corner.

import { DIGIT_PX, logAxis, logXAxis, valueAxis, xAxis } from "./axis.js";
import { formatBytes } from "./format.js";
import { clamp } from "./numbers.js";

/** @import { Range } from "../api/types.js" */
/** @import { Axis, XMode } from "./axis.js" */

/** @typedef {{width: number, height: number}} Size */
/** @typedef {{left: number, top: number, right: number, bottom: number}} Box */
/** @typedef {[x: number, y: number]} Point */

/**
 * @typedef {object} Lane
 * @property {string} label
 * @property {"top" | "bottom"} side
 * @property {number} rows Runs that break at the same step would hide each other in a single row.
 */

/**
 * @typedef {object} Frame
 * @property {Size} size
 * @property {Box} area
 * @property {Range} between The top and bottom of what the lanes leave of the area.
 * @property {Range} span What `x` covers.
 * @property {Range | null} values What `y` covers.
 * @property {XMode} xMode What `x` measures.
 * @property {boolean} xLog
 * @property {boolean} log Whether `y` is logarithmic.
 * @property {boolean} titled Whether there is room under `x` for its title.
 * @property {Axis} x
 * @property {Axis} y
 * @property {Map<string, number[]>} lanes The middles of each lane's rows, by its label.
 */

const ROW_PX = 9;
const LANE_GAP_PX = 4;
const LANE_LETTER_PX = 8;

const MARGIN = { top: 2, right: 14, bottom: 24 };
const X_TITLE_PX = 12;
const MIN_GUTTER_PX = 44;
const GUTTER_PADDING_PX = 14;

/** Keeps marks at the ends of the data from being cut in half. */
const INSET_PX = 6;

/** Places are kept finite. */
const FARTHEST_PX = 1e15;

/** Canvases and SVG viewers misdraw lines to points very far outside them. */
const REACH_PX = 20_000;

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
 * @param {{span: Range, values: Range | null, lanes: Lane[], xMode?: XMode, xLog?: boolean,
 *   log?: boolean, bytes?: boolean, exact?: boolean, titled?: boolean}} content If `exact`, the y
 *   axis covers `values` and no more.
 * @returns {Frame}
 */
export function layOut(size, content) {
  const { span, lanes, xMode = "step", log = false, bytes, exact, titled = false } = content;
  const values = content.values && (log || exact ? content.values : reachZero(content.values));
  const xLog = Boolean(content.xLog) && xMode !== "time" && span[0] > 0;

  const top = MARGIN.top;
  const bottom = size.height - MARGIN.bottom - (titled ? X_TITLE_PX : 0);
  const right = size.width - MARGIN.right;

  const on = (/** @type {Lane["side"]} */ side) => lanes.filter((lane) => lane.side === side);
  const above = stack(on("top"), top, 1);
  const below = stack(on("bottom"), bottom, -1);

  /** @type {Range} */
  const pixels = [below.end - INSET_PX, above.end + INSET_PX];
  const y = log && values ? logAxis(values, pixels) : valueAxis(values ?? [0, 1], pixels);
  const ticks = (values ? y.ticks : []).map(({ at, label }) => ({
    at,
    label: bytes ? formatBytes(Number(label), BYTE_TICK_DIGITS) : label,
  }));

  const labels = [
    ...ticks.map(({ label }) => label.length * DIGIT_PX),
    ...lanes.map(({ label }) => label.length * LANE_LETTER_PX),
  ];
  const left = Math.max(MIN_GUTTER_PX, Math.round(Math.max(...labels) + GUTTER_PADDING_PX));

  const x = (xLog ? logXAxis : xAxis)(span, [left + INSET_PX, right - INSET_PX], xMode);
  const fitting = x.ticks.filter(
    ({ at, label }) => at + (label.length * DIGIT_PX) / 2 <= size.width,
  );

  return {
    size,
    area: { left, top, right, bottom },
    between: [above.end, below.end],
    span,
    values,
    xMode,
    xLog,
    log,
    titled,
    x: {
      ...x,
      ticks: fitting,
      place: (value) => clamp(x.place(value), [-FARTHEST_PX, FARTHEST_PX]),
    },
    y: { ...y, ticks, place: (value) => clamp(y.place(value), [-FARTHEST_PX, FARTHEST_PX]) },
    lanes: new Map([...above.rowsByLabel, ...below.rowsByLabel]),
  };
}

/**
 * A line with its far points drawn in. Where it runs far to the left or right, as it does to a point
 * outside a deep zoom, it keeps its slope.
 *
 * @param {Point[]} line
 * @returns {Point[]}
 */
export function withinReach(line) {
  if (line.every(([x, y]) => Math.abs(x) <= REACH_PX && Math.abs(y) <= REACH_PX)) {
    return line;
  }

  const near = (/** @type {number} */ pixel) => clamp(pixel, [-REACH_PX, REACH_PX]);
  return line.flatMap(([x, y], i) => {
    const [fromX, fromY] = line[i - 1] ?? [x, y];
    const edges = fromX < x ? [-REACH_PX, REACH_PX] : [REACH_PX, -REACH_PX];
    const crossings = edges
      .filter((edge) => fromX < edge !== x < edge)
      .map((edge) => [edge, fromY + ((y - fromY) * (edge - fromX)) / (x - fromX)]);
    return [...crossings, [x, y]].map((point) => /** @type {Point} */ (point.map(near)));
  });
}
