// What a scalar chart draws: each run's line on a band from its minimum to its maximum, or each
// group's mean on its spread.

import { clipLanes } from "../../model/clip.js";
import { layOut } from "../../model/frame.js";
import { groupBy } from "../../model/lists.js";
import { extentOf } from "../../model/numbers.js";
import { nonfiniteLanes, streaks } from "../../model/traces.js";
import * as marks from "../plot/marks.js";

/** @import { Range, XAxis } from "../../api/types.js" */
/** @import { Palette } from "../../hooks/palette.js" */
/** @import { Fit } from "../../model/clip.js" */
/** @import { Frame, Size } from "../../model/frame.js" */
/** @import { Bucket, Trace } from "../../model/traces.js" */
/** @import { Scene } from "../plot/Canvas.jsx" */

/** How strongly a band is filled and outlined. */
const BANDS = {
  plain: { fill: 0.16, edge: 0.4 },
  smoothed: { fill: 0.1, edge: 0.28 },
  superseded: { fill: 0.06, edge: 0.3 },
  spread: { fill: 0.17, edge: 0 },
};

const DOT_RADIUS_PX = 2.25;

/** Points this far apart are each given a dot. */
const SPARSE_PX = 14;

/** A streak of line shorter than this would be too easy to miss without one. */
const SPECK_PX = 3;

/**
 * The finite streaks of a trace, in pixels.
 *
 * @param {Frame} frame
 * @param {Bucket[]} buckets
 */
function finiteStreaks({ x: xAxis, y }, buckets) {
  return streaks(buckets, (bucket) => bucket.finite !== null).map((streak) =>
    streak.flatMap(({ x, finite }) =>
      finite
        ? {
            x: xAxis.place(x),
            low: y.place(finite.min),
            mid: y.place(finite.line),
            high: y.place(finite.max),
          }
        : [],
    ),
  );
}

/** @typedef {ReturnType<typeof finiteStreaks>} Streaks */

/**
 * The band is outlined too: a spike is one bucket wide, and a fill alone would hardly show it.
 * Where buckets hold single points, the outline is the raw line.
 *
 * @param {CanvasRenderingContext2D} context
 * @param {Streaks} parts
 * @param {string} colour
 * @param {{fill: number, edge: number}} alpha
 */
function paintBand(context, parts, colour, { fill, edge }) {
  context.beginPath();
  parts.forEach((points) => marks.traceBand(context, points));

  Object.assign(context, { fillStyle: colour, strokeStyle: colour, lineWidth: 1 });
  context.lineJoin = "bevel";
  context.globalAlpha = fill;
  context.fill();
  context.globalAlpha = edge;
  context.stroke();
  context.globalAlpha = 1;
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Streaks} parts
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
  return streaks(buckets, ({ nonfinite }) => Object.values(nonfinite).some(Boolean)).map(
    (streak) => [x.place(streak[0].span[0]), x.place(streak[streak.length - 1].span[1])],
  );
}

/**
 * Runs that share a row would hide each other, so there the marks are of all of them together.
 *
 * @param {CanvasRenderingContext2D} context
 * @param {Frame} frame
 * @param {ReturnType<typeof nonfiniteLanes>[number]} lane
 * @param {Palette} palette
 */
function paintLane(context, frame, { kind, label, found }, palette) {
  const rows = frame.lanes.get(label) ?? [];

  for (const [y, traces] of groupBy(found, (trace) => rows[found.indexOf(trace) % rows.length])) {
    const bad = traces.flatMap(({ buckets }) => buckets.filter((b) => b.nonfinite[kind] > 0));
    marks.paintMarks(context, {
      shape: kind,
      colour: traces.length > 1 ? palette.bad : marks.colourOf(palette, traces[0].run),
      positions: bad.map(({ x }) => frame.x.place(x)).sort((a, b) => a - b),
      y,
    });
  }
}

/**
 * @param {{traces: Trace[], superseded: Trace[], fit: Fit}} data
 * @param {Size} size
 * @param {{zoom: Range | undefined, xMode: XAxis, log: boolean, smoothed: boolean,
 *   bytes: boolean}} options
 * @returns {Scene | null} Null if there is nothing to draw.
 */
export function scalarScene(
  { traces, superseded, fit },
  size,
  { zoom, xMode, log, smoothed, bytes },
) {
  const all = [...traces, ...superseded].flatMap((trace) => trace.buckets);
  const extent = extentOf(all.flatMap((bucket) => bucket.span));
  if (!extent) {
    return null;
  }

  const badLanes = nonfiniteLanes(traces);
  const lanes = [...badLanes, ...clipLanes(fit)];
  const frame = layOut(size, {
    span: zoom ?? extent,
    values: fit.values,
    lanes,
    xMode,
    log,
    bytes,
  });

  const place = (/** @type {Trace} */ trace) => ({
    ...trace,
    parts: fit.values ? finiteStreaks(frame, trace.buckets) : [],
  });
  const [drawn, faint] = [traces.map(place), superseded.map(place)];
  const runs = traces.map((trace) => trace.run);

  return {
    frame,
    stops: [...new Set(all.map(({ x }) => x))].sort((a, b) => a - b),
    lines: drawn
      .filter(({ parts }) => parts.length > 0)
      .map(({ run, buckets }) => ({
        slot: run.slot,
        x: buckets.map(({ x }) => frame.x.place(x)),
        y: buckets.map(({ finite }) => finite && frame.y.place(finite.line)),
      })),

    under(context, palette) {
      marks.clipToArea(context, frame);
      const ranges = traces.flatMap((trace) => nonfiniteRanges(frame, trace));
      marks.paintWash(context, frame, ranges, palette);
      marks.paintRestarts(context, frame, runs, palette);
      marks.clipToValues(context, frame);

      for (const { run, parts } of faint) {
        paintBand(context, parts, marks.colourOf(palette, run), BANDS.superseded);
        context.globalAlpha = BANDS.superseded.edge;
        paintDots(context, parts, marks.colourOf(palette, run));
      }
      for (const { run, parts } of drawn) {
        const band = run.members ? BANDS.spread : smoothed ? BANDS.smoothed : BANDS.plain;
        paintBand(context, parts, marks.colourOf(palette, run), band);
      }
    },

    over(context, palette) {
      marks.paintLaneLabels(context, frame, palette);
      marks.clipToArea(context, frame);

      for (const { run, buckets } of drawn) {
        marks.paintClipped(context, frame, fit, buckets, marks.colourOf(palette, run));
      }
      badLanes.forEach((lane) => paintLane(context, frame, lane, palette));

      marks.clipToValues(context, frame);
      drawn.forEach(({ run, parts }) => paintDots(context, parts, marks.colourOf(palette, run)));
    },
  };
}
