// The one module that knows uPlot, which draws the axes, the grid and the lines.
//
// uPlot bridges a NaN in silence, blanks on an infinity, and fails on very large and very small
// scales. So it never sees a logged value: both its scales run from 0 to 1 across the plot area,
// and it is given finite positions, nulls for gaps, and ready-made ticks. Each line has its own x
// values (mode 2), so nothing is joined or dropped.

import { useLayoutEffect, useRef } from "preact/hooks";
import uPlot from "uplot";
import { usePalette } from "../../hooks/palette.js";
import { slotStyle } from "../../model/slots.js";
import { clipToValues } from "./marks.js";

/** @import { Palette } from "../../hooks/palette.js" */
/** @import { Frame } from "../../model/frame.js" */

/** @typedef {{slot: number, x: number[], y: (number | null)[]}} Line In pixels; x ascends. */
/** @typedef {(context: CanvasRenderingContext2D, palette: Palette) => void} Painter In pixels. */

/**
 * @typedef {object} Scene
 * @property {Frame} frame
 * @property {Line[]} lines
 * @property {number[]} stops The x values that have something to read, ascending.
 * @property {Painter} under Paints between the grid and the lines.
 * @property {Painter} over
 */

const LINE_PX = 1.5;

/** uPlot needs a series even if there is only a heat map to draw. */
const NO_LINES = [{ slot: 0, x: [], y: [] }];

/** @param {Frame} frame */
function unitScales({ area: { left, top, right, bottom } }) {
  return {
    x: (/** @type {number} */ pixel) => (pixel - left) / (right - left),
    y: (/** @type {number} */ pixel) => (bottom - pixel) / (bottom - top),
  };
}

/**
 * @param {uPlot} plot
 * @param {Painter} painter
 * @param {Palette} palette
 */
function paint({ ctx }, painter, palette) {
  ctx.save();
  ctx.scale(uPlot.pxRatio, uPlot.pxRatio);
  ctx.setLineDash([]);
  painter(ctx, palette);
  ctx.restore();
}

/**
 * Keeps uPlot's lines out of the lanes, until the context is restored.
 *
 * @param {uPlot} plot
 * @param {Frame} frame
 */
function fence({ ctx }, frame) {
  const transform = ctx.getTransform();
  ctx.save();
  ctx.scale(uPlot.pxRatio, uPlot.pxRatio);
  clipToValues(ctx, frame);
  ctx.setTransform(transform);
}

/**
 * @param {() => Scene} scene
 * @param {number[]} slots
 * @param {Palette} palette
 * @returns {uPlot.Options}
 */
function plotOptions(scene, slots, palette) {
  /**
   * @param {"x" | "y"} name
   * @param {(frame: Frame) => number} thickness
   * @returns {uPlot.Axis}
   */
  const axis = (name, thickness) => ({
    font: palette.font,
    stroke: palette.label,
    gap: 6,
    ticks: { show: false },
    grid: { show: name === "y", stroke: palette.grid, width: 1 },
    border: { show: name === "x", stroke: palette.grid, width: 1 },
    size: () => thickness(scene().frame),
    splits: () => scene().frame[name].ticks.map(({ at }) => unitScales(scene().frame)[name](at)),
    values: () => scene().frame[name].ticks.map(({ label }) => label),
  });

  /** @type {uPlot.Scale} */
  const unit = { time: false, range: () => [0, 1] };

  return {
    ...scene().frame.size,
    mode: 2,
    legend: { show: false },
    cursor: { show: false },
    padding: [
      () => scene().frame.area.top,
      () => scene().frame.size.width - scene().frame.area.right,
      0,
      0,
    ],
    scales: { x: unit, y: unit },
    axes: [
      axis("x", ({ size, area }) => size.height - area.bottom),
      axis("y", ({ area }) => area.left),
    ],
    series: [
      {},
      ...slots.map(slotStyle).map(({ colour, dash }) => ({
        stroke: palette.runs[colour],
        dash: dash.map((length) => length * uPlot.pxRatio),
        width: LINE_PX,
        pxAlign: 0,
        paths: uPlot.paths.linear?.(),
        facets: [{ scale: "x" }, { scale: "y" }],
      })),
    ],
    hooks: {
      drawAxes: [
        (plot) => paint(plot, scene().under, palette),
        (plot) => fence(plot, scene().frame),
      ],
      draw: [({ ctx }) => ctx.restore(), (plot) => paint(plot, scene().over, palette)],
    },
  };
}

/**
 * @param {Frame} frame
 * @param {Line[]} lines
 */
function plotData(frame, lines) {
  const unit = unitScales(frame);
  const columns = lines.map(({ x, y }) => [
    x.map(unit.x),
    y.map((pixel) => (pixel === null ? null : unit.y(pixel))),
  ]);

  // uPlot's types describe only its first mode.
  return /** @type {uPlot.AlignedData} */ (/** @type {unknown} */ ([null, ...columns]));
}

/** @param {{scene: Scene}} props */
export function Canvas({ scene }) {
  const palette = usePalette();
  const host = useRef(/** @type {HTMLDivElement | null} */ (null));
  const plot = useRef(/** @type {uPlot | null} */ (null));
  const latest = useRef(scene);
  latest.current = scene;

  const lines = scene.lines.length > 0 ? scene.lines : NO_LINES;
  const slots = lines.map((line) => line.slot);

  useLayoutEffect(() => {
    const options = plotOptions(() => latest.current, slots, palette);
    const created = new uPlot(options, plotData(scene.frame, lines), host.current ?? undefined);
    plot.current = created;
    return () => created.destroy();
  }, [palette, slots.join()]);

  useLayoutEffect(() => {
    plot.current?.setData(plotData(scene.frame, lines));
    plot.current?.setSize(scene.frame.size);
  }, [scene]);

  return <div class="plot-canvas" ref={host} />;
}
