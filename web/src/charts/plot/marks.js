// Paints the marks for non-finite points: a shape for each kind, in labelled lanes.

/** @import { Range } from "../../api/types.js" */
/** @import { Palette } from "../../hooks/palette.js" */
/** @import { Frame } from "../../model/frame.js" */

/** @typedef {keyof typeof SHAPES} Shape */

const SHAPES = {
  nan: new Path2D(
    "M-2.4-3.6L0-1.2 2.4-3.6 3.6-2.4 1.2 0 3.6 2.4 2.4 3.6 0 1.2-2.4 3.6-3.6 2.4-1.2 0-3.6-2.4z",
  ),
  pos_inf: new Path2D("M0-4L4 3.5H-4z"),
  neg_inf: new Path2D("M0 4L4-3.5H-4z"),
  unknown: new Path2D("M0-4.2L4.2 0 0 4.2-4.2 0z"),
};

const MARK_SPACING_PX = 9;
const LABEL_GAP_PX = 6;
const WASH_ALPHA = 0.1;
const MIN_WASH_PX = 2;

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
 * @param {CanvasRenderingContext2D} context
 * @param {Frame} frame
 * @param {Palette} palette
 */
export function paintLaneLabels(context, { area, lanes }, palette) {
  context.font = `600 ${palette.font}`;
  context.fillStyle = palette.bad;
  context.textAlign = "right";
  context.textBaseline = "middle";

  for (const [label, [y]] of lanes) {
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
 * @param {{shape: Shape, colour: string, positions: number[], y: number}} marks
 */
export function paintMarks(context, { shape, colour, positions, y }) {
  context.fillStyle = colour;
  let previous = -Infinity;

  for (const x of positions) {
    if (x - previous < MARK_SPACING_PX) {
      context.fillRect(x - 1, y - 1, 2, 2);
    } else {
      context.translate(x, y);
      context.fill(SHAPES[shape]);
      context.translate(-x, -y);
    }
    previous = x;
  }
}
