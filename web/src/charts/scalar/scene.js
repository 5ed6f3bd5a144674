// What a scalar chart draws: each run's line on a band from its minimum to its maximum, or each
// group's mean on its spread.

import { clipLanes, unmarked, withRange } from "../../model/clip.js";
import { dashPattern } from "../../model/dashes.js";
import { layOut } from "../../model/frame.js";
import { commonName } from "../../model/legend.js";
import { groupBy } from "../../model/lists.js";
import { extentOf } from "../../model/numbers.js";
import { nonfiniteLanes, streaks } from "../../model/traces.js";
import * as marks from "../plot/marks.js";
import { SHAPES } from "../plot/shapes.js";

/** @import { Range } from "../../api/types.js" */
/** @import { Palette } from "../../hooks/palette.js" */
/** @import { XMode } from "../../model/axis.js" */
/** @import { Fit } from "../../model/clip.js" */
/** @import { Frame, Point, Size } from "../../model/frame.js" */
/** @import { Bucket, Trace } from "../../model/traces.js" */
/** @import { Captions, Scene } from "../plot/scene.js" */
/** @import { Ink, Surface } from "../plot/surface.js" */

/**
 * @typedef {object} Options
 * @property {Range | undefined} zoom
 * @property {XMode} xMode
 * @property {string} [xTitle]
 * @property {boolean} [xLog]
 * @property {boolean} log
 * @property {Range} [yRange]
 * @property {number} [smooth] The weight of the moving average.
 * @property {string} [band] What a group's band is, in words.
 * @property {boolean} bytes
 * @property {boolean} [saved] Whether it is drawn for a figure.
 */

/** How strongly a band is filled and outlined. */
const BAND_ALPHAS = {
  plain: { fill: 0.16, edge: 0.4 },
  smoothed: { fill: 0.1, edge: 0.28 },
  superseded: { fill: 0.06, edge: 0.3 },
  spread: { fill: 0.17, edge: 0 },
};

/** More bands than this would blend into one, and are drawn the fainter the more they are. */
const CLEAR_BANDS = 3;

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
    streak.flatMap(({ x, finite, beyond }) =>
      finite
        ? {
            logged: !beyond,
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
 * @param {Streaks[number]} streak
 * @returns {Point[]}
 */
function midline(streak) {
  return streak.map(({ x, mid }) => [x, mid]);
}

/**
 * The band is outlined too: a spike is one bucket wide, and a fill alone would hardly show it.
 * Where buckets hold single points, the outline is the raw line.
 *
 * @param {Surface} surface
 * @param {Streaks} parts
 * @param {string} colour
 * @param {{fill: number, edge: number}} alpha
 */
function paintBand(surface, parts, colour, { fill, edge }) {
  const outlines = parts.map(marks.bandOutline);
  surface.lines(outlines, { fill: colour, alpha: fill });
  if (edge > 0) {
    surface.lines(outlines, { stroke: colour, alpha: edge });
  }
}

/**
 * Shades between a lower and an upper margin, unless their gaps differ.
 *
 * @param {Surface} surface
 * @param {(Trace & {parts: Streaks})[]} drawn
 * @param {Palette} palette
 */
function paintMargins(surface, drawn, palette) {
  const bounds = drawn.filter(({ bound }) => bound);
  const pairs = groupBy(bounds, ({ run, part, bound }) => [run.slot, part, bound].join());

  for (const [lower, upper] of pairs.values()) {
    if (lower.parts.length === upper?.parts.length) {
      const outlines = lower.parts.map((streak, i) => [
        ...midline(streak),
        ...midline(upper.parts[i]).reverse(),
      ]);
      surface.lines(outlines, {
        fill: marks.colourOf(palette, lower.run),
        alpha: BAND_ALPHAS.spread.fill,
      });
    }
  }
}

/**
 * @param {Surface} surface
 * @param {Streaks} parts
 * @param {Ink} ink
 */
function paintDots(surface, parts, ink) {
  const dotted = parts.filter((points) => {
    const length = points[points.length - 1].x - points[0].x;
    return length < SPECK_PX || length >= (points.length - 1) * SPARSE_PX;
  });
  surface.marks(SHAPES.dot, midline(dotted.flat().filter(({ logged }) => logged)), ink);
}

/**
 * A band that is nowhere wider than its line would only fill the gaps between the dashes.
 *
 * @param {Streaks} parts
 */
function hasBand(parts) {
  return parts.some((points) => points.some(({ low, mid, high }) => low !== mid || high !== mid));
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
 * @param {Surface} surface
 * @param {Frame} frame
 * @param {ReturnType<typeof nonfiniteLanes>[number]} lane
 * @param {Palette} palette
 */
function paintLane(surface, frame, { kind, label, found }, palette) {
  const rows = frame.lanes.get(label) ?? [];

  for (const [y, traces] of groupBy(found, (trace) => rows[found.indexOf(trace) % rows.length])) {
    const bad = traces.flatMap(({ buckets }) => buckets.filter((b) => b.nonfinite[kind] > 0));
    marks.paintMarks(surface, {
      shape: kind,
      colour: traces.length > 1 ? palette.bad : marks.colourOf(palette, traces[0].run),
      positions: bad.map(({ x }) => frame.x.place(x)).sort((a, b) => a - b),
      y,
    });
  }
}

/**
 * @param {Trace[]} traces
 * @param {Options} options
 * @returns {Captions}
 */
function describe(traces, { xTitle = "Step", smooth, band = "standard deviation" }) {
  const legend = traces.filter(({ bound }) => !bound);
  const grouped = traces.some(({ run }) => run.members);
  const pooled = traces.some(({ buckets }) => buckets.some(({ count }) => count > 1));

  const remarks = [
    smooth && `Smoothing ${smooth} (moving average).`,
    grouped && `Lines are the means of groups, and bands their ${band}.`,
    !grouped && (smooth || pooled) && "Faint lines and bands show the raw values.",
    legend.length < traces.length && "Dotted lines are the logged margins.",
  ];
  return {
    x: xTitle,
    y: commonName(legend.map(({ tag }) => tag)),
    remark: remarks.filter(Boolean).join(" "),
    legend,
  };
}

/**
 * What the x axis covers. A log axis begins at the first point that it can show.
 *
 * @param {Bucket[]} buckets
 * @param {Options} options
 * @returns {Range | null}
 */
function spanOf(buckets, { zoom, xLog, xMode }) {
  const ends = buckets.flatMap(({ x, span }) => [x, ...span]);
  const span = zoom ?? extentOf(ends);
  if (!span || !xLog || xMode === "time" || span[0] > 0) {
    return span;
  }
  const [first] = extentOf(ends.filter((x) => x > 0 && x <= span[1])) ?? span;
  return [first, span[1]];
}

/**
 * A zoomed trace that goes on outside the zoom has a bucket at that edge to say so.
 *
 * @param {Bucket[]} buckets
 * @param {Range} span
 * @returns {Range}
 */
function limitsOf(buckets, [from, to]) {
  const [first, last] = extentOf(buckets.flatMap(({ span }) => span)) ?? [-Infinity, Infinity];
  const edges = buckets.filter(({ beyond }) => beyond);
  const middle = from / 2 + to / 2;
  return [
    edges.some(({ x }) => x < middle) ? -Infinity : first,
    edges.some(({ x }) => x > middle) ? Infinity : last,
  ];
}

/**
 * @param {{traces: Trace[], superseded: Trace[], fit: Fit}} data
 * @param {Size} size
 * @param {Options} options
 * @returns {Scene | null} Null if there is nothing to draw, and no zoom to undo.
 */
export function scalarScene(data, size, options) {
  const { traces, superseded } = data;
  const { xMode, xLog, log, yRange, smooth, bytes } = options;
  const all = [...traces, ...superseded].flatMap((trace) => trace.buckets);
  const span = spanOf(all, options);
  if (!span) {
    return null;
  }

  const badLanes = nonfiniteLanes(traces);
  const ranged = withRange(data.fit, yRange, log);
  const fit = options.saved && yRange ? unmarked(ranged) : ranged;
  const frame = layOut(size, {
    span,
    values: fit.values,
    lanes: [...badLanes, ...clipLanes(fit)],
    xMode,
    xLog,
    log,
    bytes,
    exact: yRange !== undefined,
    titled: xMode === "tag",
  });

  const place = (/** @type {Trace} */ trace) => ({
    ...trace,
    parts: fit.values ? finiteStreaks(frame, trace.buckets) : [],
  });
  const [drawn, faint] = [traces.map(place), superseded.map(place)];

  /** @type {Scene["paint"]} */
  function paintCurves(surface, palette) {
    paintMargins(surface, drawn, palette);
    for (const { run, parts } of faint) {
      const colour = marks.colourOf(palette, run);
      paintBand(surface, parts, colour, BAND_ALPHAS.superseded);
      paintDots(surface, parts, { fill: colour, alpha: BAND_ALPHAS.superseded.edge });
    }
    const banded = drawn.filter((trace) => hasBand(trace.parts));
    const fade = Math.min(Math.sqrt(CLEAR_BANDS / banded.length), 1);
    for (const { run, parts } of banded) {
      const { fill, edge } = run.members
        ? BAND_ALPHAS.spread
        : smooth
          ? BAND_ALPHAS.smoothed
          : BAND_ALPHAS.plain;
      paintBand(surface, parts, marks.colourOf(palette, run), {
        fill: fill * fade,
        edge: edge * fade,
      });
    }
    for (const { run, parts, dash = 0 } of drawn) {
      const stroke = marks.colourOf(palette, run);
      surface.lines(parts.map(midline), { stroke, width: marks.LINE_PX, dash: dashPattern(dash) });
      paintDots(surface, parts, { fill: stroke });
    }
  }

  return {
    frame,
    stops: [...new Set(all.filter(({ beyond }) => !beyond).map(({ x }) => x))].sort(
      (a, b) => a - b,
    ),
    empty: all.length === 0,
    limits: limitsOf(all, span),
    captions: describe(traces, options),
    resize: (other) => scalarScene(data, other, { ...options, saved: true }),

    paint(surface, palette) {
      marks.paintLaneLabels(surface, frame, palette);
      surface.clip(frame.area, () => {
        const ranges = traces.flatMap((trace) => nonfiniteRanges(frame, trace));
        marks.paintWash(surface, frame, ranges, palette);
        surface.clip(marks.valuesBox(frame), () => paintCurves(surface, palette));
        marks.paintRestarts(surface, frame, traces, palette);

        for (const { run, buckets } of drawn) {
          marks.paintClipped(surface, frame, fit, buckets, marks.colourOf(palette, run));
        }
        badLanes.forEach((lane) => paintLane(surface, frame, lane, palette));
      });
    },
  };
}
