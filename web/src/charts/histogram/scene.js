// What a histogram chart draws: a column of shades for each step, and marks at the bad ones.

import { layOut } from "../../model/frame.js";
import { measureColumns } from "../../model/heatmap.js";
import { slotStyle } from "../../model/selection.js";
import { clipToArea, paintLaneLabels, paintMarks, paintWash } from "../plot/marks.js";

/** @import { Range, Span } from "../../api/types.js" */
/** @import { Frame, Lane, Size } from "../../model/frame.js" */
/** @import { Column } from "../../model/heatmap.js" */
/** @import { Scene } from "../plot/Canvas.jsx" */

/** @type {Lane} */
const BAD_LANE = { label: "bad", side: "top", rows: 1 };

/** Even one value in a bin shows. */
const MIN_ALPHA = 0.08;
const MIN_CELL_PX = 2;

/**
 * Edges on whole device pixels keep seams from showing between cells.
 *
 * @param {number} pixel
 */
function snap(pixel) {
  return Math.round(pixel * devicePixelRatio) / devicePixelRatio;
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Frame} frame
 * @param {Column} column
 */
function paintColumn(context, { x, y }, { reach, cells }) {
  const [left, right] = reach.map(x.place).map(snap);

  for (const { low, high, heat } of cells) {
    const top = snap(y.place(high));
    const height = snap(y.place(low)) - top;
    context.globalAlpha = MIN_ALPHA + (1 - MIN_ALPHA) * heat;
    context.fillRect(left, top, right - left, height || MIN_CELL_PX);
  }
}

/**
 * @param {{columns: Column[], spans: Span[], slot: number}} series
 * @param {Size} size
 * @param {Range | undefined} zoom
 * @returns {Scene | null} Null if there is nothing to draw.
 */
export function histogramScene({ columns, spans, slot }, size, zoom) {
  const { steps, values } = measureColumns(columns);
  if (!steps) {
    return null;
  }

  const bad = columns.filter(({ histogram }) => histogram.has_nonfinite);
  const lanes = bad.length > 0 || spans.length > 0 ? [BAD_LANE] : [];
  const frame = layOut(size, { steps: zoom ?? steps, values, lanes });
  const { place } = frame.x;

  // The spans cover the bad steps that thinning left without a column.
  const badSteps = new Set([
    ...bad.map((column) => column.step),
    ...spans.flatMap((span) => [span.first_step, span.last_step]),
  ]);

  return {
    frame,
    lines: [],

    under(context, palette) {
      clipToArea(context, frame);

      /** @type {Range[]} */
      const ranges = bad.map(({ reach: [from, to] }) => [place(from), place(to)]);
      spans.forEach((span) => ranges.push([place(span.first_step), place(span.last_step)]));
      paintWash(context, frame, ranges, palette);

      context.fillStyle = palette.runs[slotStyle(slot).colour];
      columns.forEach((column) => paintColumn(context, frame, column));
    },

    over(context, palette) {
      paintLaneLabels(context, frame, palette);
      clipToArea(context, frame);

      for (const y of frame.lanes.get(BAD_LANE.label) ?? []) {
        const positions = [...badSteps].sort((a, b) => a - b).map(place);
        paintMarks(context, { shape: "unknown", colour: palette.bad, positions, y });
      }
    },
  };
}
