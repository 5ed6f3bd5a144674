// Paints what is not a value on the axis: non-finite and clipped points in labelled lanes, restarts.

import { clipLanes } from "../../model/clip.js";
import { slotStyle } from "../../model/slots.js";
import { SHAPES } from "./shapes.js";

/** @import { Range, XAxis } from "../../api/types.js" */
/** @import { Palette } from "../../hooks/palette.js" */
/** @import { ShownRun } from "../../model/board.js" */
/** @import { Fit } from "../../model/clip.js" */
/** @import { Frame } from "../../model/frame.js" */

const MARK_SPACING_PX = 9;
const LABEL_GAP_PX = 6;
const WASH_ALPHA = 0.1;
const MIN_WASH_PX = 2;
const RESTART_LABEL_PX = 44;

/**
 * @param {Palette} palette
 * @param {{slot: number}} run
 */
export function colourOf(palette, { slot }) {
  return palette.runs[slotStyle(slot).colour];
}

/**
 * Keeps further painting inside the plot area.
 *
 * @param {CanvasRenderingContext2D} context
 * @param {Frame} frame
 */
export function clipToArea(context, { area: { left, top, right, bottom } }) {
  context.beginPath();
  context.rect(left, top, right - left, bottom - top);
  context.clip();
}

/**
 * Keeps further painting out of the lanes too, where values off the axis would stray.
 *
 * @param {CanvasRenderingContext2D} context
 * @param {Frame} frame
 */
export function clipToValues(context, frame) {
  const [top, bottom] = frame.between;
  clipToArea(context, { ...frame, area: { ...frame.area, top, bottom } });
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Frame} frame
 * @param {Palette} palette
 */
export function paintLaneLabels(context, { area, lanes }, palette) {
  context.textAlign = "right";
  context.textBaseline = "middle";

  for (const [label, [y]] of lanes) {
    const clipped = label in SHAPES;
    context.font = `${clipped ? 400 : 600} ${palette.font}`;
    context.fillStyle = clipped ? palette.label : palette.bad;
    context.fillText(label, area.left - LABEL_GAP_PX, y);
  }
}

/**
 * Tints the whole height of the plot over some ranges of pixels. Overlaps are no darker.
 *
 * @param {CanvasRenderingContext2D} context
 * @param {Frame} frame
 * @param {Range[]} ranges
 * @param {Palette} palette
 */
export function paintWash(context, { area }, ranges, palette) {
  context.beginPath();
  for (const [start, end] of ranges) {
    const width = Math.max(end - start, MIN_WASH_PX);
    context.rect((start + end - width) / 2, area.top, width, area.bottom - area.top);
  }

  context.fillStyle = palette.bad;
  context.globalAlpha = WASH_ALPHA;
  context.fill();
  context.globalAlpha = 1;
}

/**
 * Paints a shape at each position that has room. One too near the last gets a dot, so a crowd reads
 * as a shape with a trail, and no point goes unmarked.
 *
 * @param {CanvasRenderingContext2D} context
 * @param {{shape: keyof typeof SHAPES, colour: string, positions: number[], y: number}} marks
 */
export function paintMarks(context, { shape, colour, positions, y }) {
  context.fillStyle = colour;
  const path = new Path2D(SHAPES[shape]);
  let previous = -Infinity;

  for (const x of positions) {
    if (x - previous < MARK_SPACING_PX) {
      context.fillRect(x - 1, y - 1, 2, 2);
    } else {
      context.translate(x, y);
      context.fill(path);
      context.translate(-x, -y);
    }
    previous = x;
  }
}

/**
 * Marks where a run's values leave the axis.
 *
 * @param {CanvasRenderingContext2D} context
 * @param {Frame} frame
 * @param {Fit} fit
 * @param {{x: number, finite: {min: number, max: number} | null}[]} points
 * @param {string} colour
 */
export function paintClipped(context, frame, fit, points, colour) {
  for (const { end, label, holds } of clipLanes(fit)) {
    const positions = points.flatMap(({ x, finite }) =>
      finite && holds(finite) ? frame.x.place(x) : [],
    );
    paintMarks(context, { shape: end, colour, positions, y: frame.lanes.get(label)?.[0] ?? 0 });
  }
}

/**
 * @param {ShownRun} run
 * @param {XAxis} xMode
 */
function restartsOn({ restarts, first_time }, xMode) {
  const origin = xMode === "relative" ? (first_time ?? 0) : 0;
  return restarts.map(({ step, time }) => (xMode === "step" ? step : Number(time) - origin));
}

/**
 * A dashed line at each restart, named where there is room.
 *
 * @param {CanvasRenderingContext2D} context
 * @param {Frame} frame
 * @param {ShownRun[]} runs
 * @param {Palette} palette
 */
export function paintRestarts(context, { area, x, xMode }, runs, palette) {
  const restarts = runs
    .flatMap((run) => restartsOn(run, xMode).map((value) => ({ run, at: x.place(value) })))
    .filter(({ at }) => at >= area.left && at <= area.right)
    .sort((a, b) => a.at - b.at);

  context.save();
  Object.assign(context, { font: palette.font, fillStyle: palette.label, lineWidth: 1 });
  Object.assign(context, { textAlign: "left", textBaseline: "top" });
  context.setLineDash([3, 3]);

  restarts.forEach(({ run, at }, i) => {
    context.strokeStyle = colourOf(palette, run);
    context.beginPath();
    context.moveTo(Math.round(at) + 0.5, area.top);
    context.lineTo(Math.round(at) + 0.5, area.bottom);
    context.stroke();

    if ((restarts[i + 1]?.at ?? area.right) - at > RESTART_LABEL_PX) {
      context.fillText("restart", at + LABEL_GAP_PX, area.top + 1);
    }
  });
  context.restore();
}

/**
 * Adds to the path the outline of the area between two edges.
 *
 * @param {CanvasRenderingContext2D} context
 * @param {{x: number, low: number, high: number}[]} points In pixels. Not empty.
 */
export function traceBand(context, points) {
  context.moveTo(points[0].x, points[0].low);
  points.forEach(({ x, high }) => context.lineTo(x, high));
  [...points].reverse().forEach(({ x, low }) => context.lineTo(x, low));
}
