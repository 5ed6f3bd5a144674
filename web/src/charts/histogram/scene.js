// What a histogram chart draws: a column of shades for each step or bands between quantiles, and
// marks at the bad steps.

import { clipLanes, unmarked } from "../../model/clip.js";
import { layOut } from "../../model/frame.js";
import { columnQuantiles, QUANTILES } from "../../model/heatmap.js";
import { extentOf } from "../../model/numbers.js";
import { streaks } from "../../model/traces.js";
import * as marks from "../plot/marks.js";
import { paintHeat } from "./heat.js";

/** @import { Range, Span } from "../../api/types.js" */
/** @import { ShownRun } from "../../model/board.js" */
/** @import { Fit } from "../../model/clip.js" */
/** @import { Frame, Lane, Point, Size } from "../../model/frame.js" */
/** @import { HeatColumn } from "../../model/heatmap.js" */
/** @import { Scene } from "../plot/scene.js" */
/** @import { Surface } from "../plot/surface.js" */

/** @type {Lane} */
const BAD_LANE = { label: "bad", side: "top", rows: 1 };

/** From the outermost band inward. They add up where they overlap. */
const BAND_ALPHAS = [0.12, 0.18, 0.28];
const MEDIAN = QUANTILES.indexOf(0.5);

const REMARKS = {
  heat: "Darker cells hold more of their step's values.",
  bands: "The line is the median. The bands hold the middle 68%, the middle 95%, and all values.",
};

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
 * @param {Surface} surface
 * @param {ReturnType<typeof quantileStreaks>} parts
 * @param {string} colour
 */
function paintQuantiles(surface, parts, colour) {
  BAND_ALPHAS.forEach((alpha, i) => {
    const outer = QUANTILES.length - 1 - i;
    const outlines = parts.map((points) =>
      marks.bandOutline(
        points.map(({ x, levels }) => ({ x, low: levels[i], high: levels[outer] })),
      ),
    );
    surface.lines(outlines, { fill: colour, alpha });
  });

  /** @type {Point[][]} */
  const median = parts.map((points) => points.map(({ x, levels }) => [x, levels[MEDIAN]]));
  surface.lines(median, { stroke: colour, width: marks.LINE_PX });
}

/**
 * @param {{columns: HeatColumn[], spans: Span[], run: ShownRun, fit: Fit, limits?: Range}} series
 * @param {Size} size
 * @param {{zoom: Range | undefined, bands: boolean, exact: boolean}} options If `exact`, the user
 *   chose the range of the values.
 * @returns {Scene | null} Null if there is nothing to draw, and no zoom to undo.
 */
export function histogramScene(series, size, options) {
  const { columns, run, fit, limits } = series;
  const { zoom, bands, exact } = options;
  const span = zoom ?? extentOf(columns.flatMap((column) => column.reach));
  if (!span) {
    return null;
  }

  const spans = series.spans.filter((bad) => bad.last_step >= span[0] && bad.first_step <= span[1]);
  const bad = columns.filter(({ histogram }) => histogram.has_nonfinite);
  const lanes = [...(bad.length > 0 || spans.length > 0 ? [BAD_LANE] : []), ...clipLanes(fit)];
  const frame = layOut(size, { span, values: fit.values, lanes, exact });
  const { place } = frame.x;

  // The spans cover the bad steps that thinning left without a column.
  const badSteps = new Set([
    ...bad.map((column) => column.x),
    ...spans.flatMap(({ first_step, last_step }) => [first_step, last_step]),
  ]);

  /** @type {Range[]} A step whose other values are drawn has only its mark. */
  const blank = bad.flatMap(({ finite, reach }) =>
    finite ? [] : [[place(reach[0]), place(reach[1])]],
  );
  for (const { first_step, last_step } of spans) {
    if (!bad.some(({ x, finite }) => finite && x >= first_step && x <= last_step)) {
      blank.push([place(first_step), place(last_step)]);
    }
  }

  return {
    frame,
    stops: columns.map(({ x }) => x).filter((x) => x >= span[0] && x <= span[1]),
    empty: columns.length === 0,
    limits,
    captions: {
      x: "Step",
      y: "Value",
      remark: REMARKS[bands ? "bands" : "heat"],
      legend: [{ run }],
    },
    resize: (other) =>
      histogramScene({ ...series, fit: exact ? unmarked(fit) : fit }, other, options),

    paint(surface, palette) {
      const colour = marks.colourOf(palette, run);
      marks.paintLaneLabels(surface, frame, palette);

      surface.clip(frame.area, () => {
        marks.paintWash(surface, frame, blank, palette);
        surface.clip(marks.valuesBox(frame), () =>
          bands
            ? paintQuantiles(surface, quantileStreaks(frame, columns), colour)
            : paintHeat(surface, frame, columns, colour),
        );
        marks.paintRestarts(surface, frame, [{ run }], palette);
        marks.paintClipped(surface, frame, fit, columns, colour);

        for (const y of frame.lanes.get(BAD_LANE.label) ?? []) {
          const positions = [...badSteps].sort((a, b) => a - b).map(place);
          marks.paintMarks(surface, { shape: "unknown", colour: palette.bad, positions, y });
        }
      });
    },
  };
}
