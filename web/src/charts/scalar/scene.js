// What a scalar chart draws: each run's mean as a line, on a band from its minimum to its maximum.

import { layOut } from "../../model/frame.js";
import { slotStyle } from "../../model/selection.js";
import { measureTraces, NONFINITE_LANES, stretches, tracesWith } from "../../model/traces.js";
import { clipToArea, paintLaneLabels, paintMarks, paintWash } from "../plot/marks.js";

/** @import { Range } from "../../api/types.js" */
/** @import { Palette } from "../../hooks/palette.js" */
/** @import { Frame, Size } from "../../model/frame.js" */
/** @import { Bucket, Trace } from "../../model/traces.js" */
/** @import { Scene } from "../plot/Canvas.jsx" */

const BAND_ALPHA = 0.16;
const BAND_EDGE_ALPHA = 0.4;
const DOT_RADIUS_PX = 2.25;

/** Points this far apart are each given a dot. */
const SPARSE_PX = 14;

/** A stretch of line shorter than this would be too easy to miss without one. */
const SPECK_PX = 3;

/**
 * The finite stretches of a trace, in pixels.
 *
 * @param {Frame} frame
 * @param {Bucket[]} buckets
 */
function finiteStretches({ x, y }, buckets) {
  return stretches(buckets, (bucket) => bucket.finite !== null).map((stretch) =>
    stretch.flatMap(({ step, finite }) =>
      finite
        ? {
            x: x.place(step),
            low: y.place(finite.min),
            mid: y.place(finite.mean),
            high: y.place(finite.max),
          }
        : [],
    ),
  );
}

/** @typedef {ReturnType<typeof finiteStretches>} Stretches */

/**
 * The band is outlined too: a spike is one bucket wide, and a fill alone would hardly show it.
 *
 * @param {CanvasRenderingContext2D} context
 * @param {Stretches} parts
 * @param {string} colour
 */
function paintBand(context, parts, colour) {
  context.beginPath();
  for (const points of parts.filter((part) => part.some(({ low, high }) => low !== high))) {
    context.moveTo(points[0].x, points[0].low);
    points.forEach(({ x, high }) => context.lineTo(x, high));
    [...points].reverse().forEach(({ x, low }) => context.lineTo(x, low));
  }

  Object.assign(context, { fillStyle: colour, strokeStyle: colour, lineWidth: 1 });
  context.globalAlpha = BAND_ALPHA;
  context.fill();
  context.globalAlpha = BAND_EDGE_ALPHA;
  context.stroke();
  context.globalAlpha = 1;
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Stretches} parts
 * @param {string} colour
 */
function paintDots(context, parts, colour) {
  context.fillStyle = colour;

  for (const points of parts) {
    const length = points[points.length - 1].x - points[0].x;
    if (length < SPECK_PX || length >= (points.length - 1) * SPARSE_PX) {
      for (const { x, mid } of points) {
        context.beginPath();
        context.arc(x, mid, DOT_RADIUS_PX, 0, 2 * Math.PI);
        context.fill();
      }
    }
  }
}

/**
 * @param {Frame} frame
 * @param {Trace} trace
 * @returns {Range[]}
 */
function nonfiniteRanges({ x }, { buckets }) {
  return stretches(buckets, ({ nonfinite }) => Object.values(nonfinite).some(Boolean)).map(
    (stretch) => [x.place(stretch[0].first), x.place(stretch[stretch.length - 1].last)],
  );
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Frame} frame
 * @param {Trace[]} traces
 * @param {Palette} palette
 */
function paintNonfinite(context, frame, traces, palette) {
  for (const { kind, label } of NONFINITE_LANES) {
    const rows = frame.lanes.get(label) ?? [];

    tracesWith(traces, kind).forEach(({ run, buckets }, i) => {
      paintMarks(context, {
        shape: kind,
        colour: palette.runs[slotStyle(run.slot).colour],
        positions: buckets.filter((b) => b.nonfinite[kind] > 0).map((b) => frame.x.place(b.step)),
        y: rows[i % rows.length],
      });
    });
  }
}

/**
 * @param {Trace[]} traces
 * @param {Size} size
 * @param {Range | undefined} zoom
 * @returns {Scene | null} Null if there is nothing to draw.
 */
export function scalarScene(traces, size, zoom) {
  const { steps, values, lanes } = measureTraces(traces);
  if (!steps) {
    return null;
  }

  const frame = layOut(size, { steps: zoom ?? steps, values, lanes });
  const drawn = traces.map(({ run, buckets }) => ({
    buckets,
    slot: run.slot,
    colour: slotStyle(run.slot).colour,
    parts: finiteStretches(frame, buckets),
  }));

  return {
    frame,
    lines: drawn
      .filter(({ parts }) => parts.length > 0)
      .map(({ slot, buckets }) => ({
        slot,
        x: buckets.map(({ step }) => frame.x.place(step)),
        y: buckets.map(({ finite }) => finite && frame.y.place(finite.mean)),
      })),

    under(context, palette) {
      clipToArea(context, frame);
      const ranges = traces.flatMap((trace) => nonfiniteRanges(frame, trace));
      paintWash(context, frame, ranges, palette);
      drawn.forEach(({ parts, colour }) => paintBand(context, parts, palette.runs[colour]));
    },

    over(context, palette) {
      paintLaneLabels(context, frame, palette);
      clipToArea(context, frame);
      drawn.forEach(({ parts, colour }) => paintDots(context, parts, palette.runs[colour]));
      paintNonfinite(context, frame, traces, palette);
    },
  };
}
