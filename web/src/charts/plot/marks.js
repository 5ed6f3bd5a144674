// Paints what is not a value on the axis: non-finite and clipped points in labelled lanes, restarts.

import { clipLanes } from "../../model/clip.js";
import { LABEL_GAP_PX, sharp } from "./scene.js";
import { SHAPES } from "./shapes.js";

/** @import { Range } from "../../api/types.js" */
/** @import { Palette } from "../../hooks/palette.js" */
/** @import { XMode } from "../../model/axis.js" */
/** @import { ShownRun } from "../../model/board.js" */
/** @import { Fit } from "../../model/clip.js" */
/** @import { Frame, Point } from "../../model/frame.js" */
/** @import { Curve } from "../../model/traces.js" */
/** @import { Surface } from "./surface.js" */

export const LINE_PX = 1.5;

const MARK_SPACING_PX = 9;
const ARROW_SPACING_PX = 10;
const WASH_ALPHA = 0.1;
const MIN_WASH_PX = 2;
const BACKING_ALPHA = 0.85;
const RESTART_LABEL_PX = 44;
const RESTART_DASH = [3, 3];

/**
 * @param {Palette} palette
 * @param {{slot: number}} run
 */
export function colourOf(palette, { slot }) {
  return palette.runs[slot];
}

/**
 * The plot area less its lanes, where values off the axis would stray.
 *
 * @param {Frame} frame
 */
export function valuesBox({ area, between: [top, bottom] }) {
  return { ...area, top, bottom };
}

/**
 * @param {Range} across
 * @param {Range} down
 * @returns {Point[]}
 */
export function rectangle([left, right], [top, bottom]) {
  return [
    [left, top],
    [right, top],
    [right, bottom],
    [left, bottom],
  ];
}

/**
 * The outline of the area between two edges.
 *
 * @param {{x: number, low: number, high: number}[]} points In pixels. Not empty.
 * @returns {Point[]}
 */
export function bandOutline(points) {
  /** @type {(edge: "low" | "high") => Point[]} */
  const along = (edge) => points.map((point) => [point.x, point[edge]]);
  const lows = along("low");
  return [lows[0], ...along("high"), ...lows.reverse()];
}

/**
 * @param {Surface} surface
 * @param {Frame} frame
 * @param {Palette} palette
 */
export function paintLaneLabels(surface, { area, lanes }, palette) {
  for (const [label, [y]] of lanes) {
    const bad = !(label in SHAPES);
    const fill = bad ? palette.bad : palette.label;
    surface.text(label, [area.left - LABEL_GAP_PX, y], { fill, align: "end", bold: bad });
  }
}

/**
 * Tints the whole height of the plot over some ranges of pixels.
 *
 * @param {Surface} surface
 * @param {Frame} frame
 * @param {Range[]} ranges
 * @param {Palette} palette
 */
export function paintWash(surface, { area }, ranges, palette) {
  const strips = ranges.map(([start, end]) => {
    const pad = Math.max(MIN_WASH_PX - (end - start), 0) / 2;
    return rectangle([start - pad, end + pad], [area.top, area.bottom]);
  });
  surface.lines(strips, { fill: palette.bad, alpha: WASH_ALPHA });
}

/**
 * Paints a shape at each position that has room. One too near the last gets a speck, so a crowd
 * reads as a shape with a trail, and no point goes unmarked.
 *
 * @param {Surface} surface
 * @param {{shape: keyof typeof SHAPES, colour: string, positions: number[], y: number}} marks
 */
export function paintMarks(surface, { shape, colour, positions, y }) {
  /** @type {(x: number, i: number) => boolean} */
  const crowded = (x, i) => x - positions[i - 1] < MARK_SPACING_PX;
  const specks = positions.filter(crowded).map((x) => rectangle([x - 1, x + 1], [y - 1, y + 1]));
  const apart = positions.filter((x, i) => !crowded(x, i));

  surface.lines(specks, { fill: colour });
  surface.marks(
    SHAPES[shape],
    apart.map((x) => [x, y]),
    { fill: colour },
  );
}

/**
 * Marks where a run's values leave the axis. A crowd gets a row of arrows, since a trail would pass
 * for a line that has levelled off.
 *
 * @param {Surface} surface
 * @param {Frame} frame
 * @param {Fit} fit
 * @param {{x: number, finite: {min: number, max: number} | null}[]} points
 * @param {string} colour
 */
export function paintClipped(surface, frame, fit, points, colour) {
  for (const { end, label, holds } of clipLanes(fit)) {
    const y = frame.lanes.get(label)?.[0] ?? 0;

    /** @type {Point[]} */
    const arrows = [];
    let last = -Infinity;
    for (const { x, finite } of points) {
      const at = frame.x.place(x);
      if (finite && holds(finite) && at - last >= ARROW_SPACING_PX) {
        arrows.push([at, y]);
        last = at;
      }
    }
    surface.marks(SHAPES[end], arrows, { fill: colour });
  }
}

/**
 * @param {{run: ShownRun, curves?: Curve[]}} line
 * @param {XMode} xMode
 */
function restartsOn({ run, curves = [] }, xMode) {
  const origin = xMode === "relative" ? (run.first_time ?? 0) : 0;
  return xMode === "tag"
    ? (curves[0]?.restarts ?? [])
    : run.restarts.map(({ step, time }) => (xMode === "step" ? step : Number(time) - origin));
}

/**
 * A dashed line at each restart, named where there is room.
 *
 * @param {Surface} surface
 * @param {Frame} frame
 * @param {{run: ShownRun, curves?: Curve[]}[]} lines
 * @param {Palette} palette
 */
export function paintRestarts(surface, { area, x, xMode }, lines, palette) {
  const oneOfEachRun = new Map(lines.map((line) => [line.run.name, line])).values();
  const restarts = [...oneOfEachRun]
    .flatMap((line) =>
      restartsOn(line, xMode).map((value) => ({ run: line.run, at: x.place(value) })),
    )
    .filter(({ at }) => at >= area.left && at <= area.right)
    .sort((a, b) => a.at - b.at);

  restarts.forEach(({ run, at }, i) => {
    /** @type {Point[]} */
    const line = [area.top, area.bottom].map((y) => [sharp(at), y]);
    surface.lines([line], { stroke: colourOf(palette, run), dash: RESTART_DASH });

    if ((restarts[i + 1]?.at ?? area.right) - at > RESTART_LABEL_PX) {
      const backing = rectangle(
        [at + 1, at + RESTART_LABEL_PX],
        [area.top, area.top + 2 * LABEL_GAP_PX],
      );
      surface.lines([backing], { fill: palette.surface, alpha: BACKING_ALPHA });
      surface.text("restart", [at + LABEL_GAP_PX, area.top + LABEL_GAP_PX], {
        fill: palette.label,
      });
    }
  });
}
