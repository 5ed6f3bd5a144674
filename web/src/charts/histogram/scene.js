// What a histogram chart draws: a column of shades for each step or bands between quantiles, and
// marks at the bad steps.

import { clipLanes } from "../../model/clip.js";
import { layOut } from "../../model/frame.js";
import { columnQuantiles, QUANTILES } from "../../model/heatmap.js";
import { extentOf } from "../../model/numbers.js";
import { streaks } from "../../model/traces.js";
import * as marks from "../plot/marks.js";
import { paintHeat } from "./heat.js";

/** @import { Range, Span } from "../../api/types.js" */
/** @import { ShownRun } from "../../model/board.js" */
/** @import { Fit } from "../../model/clip.js" */
/** @import { Frame, Lane, Size } from "../../model/frame.js" */
/** @import { HeatColumn } from "../../model/heatmap.js" */
/** @import { Scene } from "../plot/Canvas.jsx" */

/** @type {Lane} */
const BAD_LANE = { label: "bad", side: "top", rows: 1 };

/** From the outermost band inward. They add up where they overlap. */
const BAND_ALPHAS = [0.12, 0.18, 0.28];
const MEDIAN = QUANTILES.indexOf(0.5);

/**
 * The quantiles of each finite streak, in pixels. A lone step is drawn across its reach.
 *
 * @param {Frame} frame
 * @param {HeatColumn[]} columns
 */
function quantileStreaks({ x, y }, columns) {
  return streaks(columns, (column) => column.finite !== null).map((streak) =>
    streak.flatMap((column) => {
      const levels = columnQuantiles(column).map(y.place);
      const places = streak.length > 1 ? [column.x] : column.reach;
      return places.map((step) => ({ x: x.place(step), levels }));
    }),
  );
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {ReturnType<typeof quantileStreaks>} parts
 */
function paintBands(context, parts) {
  BAND_ALPHAS.forEach((alpha, i) => {
    context.beginPath();
    for (const points of parts) {
      const outer = QUANTILES.length - 1 - i;
      const band = points.map(({ x, levels }) => ({ x, low: levels[i], high: levels[outer] }));
      marks.traceBand(context, band);
    }
    context.globalAlpha = alpha;
    context.fill();
  });
}

/**
 * @param {{columns: HeatColumn[], spans: Span[], run: ShownRun, fit: Fit}} series
 * @param {Size} size
 * @param {{zoom: Range | undefined, bands: boolean}} options
 * @returns {Scene | null} Null if there is nothing to draw.
 */
export function histogramScene({ columns, spans, run, fit }, size, { zoom, bands }) {
  const extent = extentOf(columns.flatMap((column) => column.reach));
  if (!extent) {
    return null;
  }

  const bad = columns.filter(({ histogram }) => histogram.has_nonfinite);
  const lanes = [...(bad.length > 0 || spans.length > 0 ? [BAD_LANE] : []), ...clipLanes(fit)];
  const frame = layOut(size, { span: zoom ?? extent, values: fit.values, lanes });
  const { place } = frame.x;
  const parts = bands ? quantileStreaks(frame, columns) : [];

  // The spans cover the bad steps that thinning left without a column.
  const badSteps = new Set([
    ...bad.map((column) => column.x),
    ...spans.flatMap((span) => [span.first_step, span.last_step]),
  ]);

  const median = {
    slot: run.slot,
    x: parts.flatMap((points) => [points[0].x, ...points.map(({ x }) => x)]),
    y: parts.flatMap((points) => [null, ...points.map(({ levels }) => levels[MEDIAN])]),
  };

  return {
    frame,
    stops: columns.map(({ x }) => x),
    lines: parts.length > 0 ? [median] : [],

    under(context, palette) {
      marks.clipToArea(context, frame);

      /** @type {Range[]} */
      const ranges = bad.map(({ reach: [from, to] }) => [place(from), place(to)]);
      spans.forEach((span) => ranges.push([place(span.first_step), place(span.last_step)]));
      marks.paintWash(context, frame, ranges, palette);

      marks.clipToValues(context, frame);
      context.fillStyle = marks.colourOf(palette, run);
      if (bands) {
        paintBands(context, parts);
      } else {
        paintHeat(context, frame, columns);
      }
    },

    over(context, palette) {
      marks.paintLaneLabels(context, frame, palette);
      marks.clipToArea(context, frame);
      marks.paintRestarts(context, frame, [run], palette);
      marks.paintClipped(context, frame, fit, columns, marks.colourOf(palette, run));

      for (const y of frame.lanes.get(BAD_LANE.label) ?? []) {
        const positions = [...badSteps].sort((a, b) => a - b).map(place);
        marks.paintMarks(context, { shape: "unknown", colour: palette.bad, positions, y });
      }
    },
  };
}
