// What any chart hands over to be drawn, and the axes and grid that all charts share.

/** @import { Range } from "../../api/types.js" */
/** @import { Palette } from "../../hooks/palette.js" */
/** @import { Frame, Point, Size } from "../../model/frame.js" */
/** @import { Surface } from "./surface.js" */

/**
 * What a saved figure says of a chart.
 *
 * @typedef {object} Captions
 * @property {string} x The title of that axis.
 * @property {string} y
 * @property {string} [remark]
 * @property {{run: {name: string, slot: number}, label?: string, dash?: number}[]} legend
 */

/**
 * @typedef {object} Scene
 * @property {Frame} frame
 * @property {number[]} stops The x values in view that have something to read, ascending.
 * @property {boolean} [empty] It is zoomed to where there is nothing to draw or to read.
 * @property {Range} [limits] Where its data begins and ends. An end that is unknown is infinite.
 * @property {(surface: Surface, palette: Palette) => void} paint Over the grid.
 * @property {(size: Size) => Scene | null} resize
 * @property {Captions} captions
 * @property {string[]} [notes] What the chart says under it, for a saved figure to say too.
 */

export const LABEL_GAP_PX = 6;
const X_LABEL_DROP_PX = 12;

/** A line of one pixel is sharp only along the middle of a row. */
export const sharp = (/** @type {number} */ pixel) => Math.floor(pixel) + 0.5;

/**
 * @param {Surface} surface
 * @param {Scene} scene
 * @param {Palette} palette
 */
export function drawScene(surface, { frame: { area, x, y }, paint }, palette) {
  /** @type {(at: number) => Point[]} */
  const across = (at) => [area.left, area.right].map((end) => [end, sharp(at)]);
  const fill = palette.label;

  surface.lines([...y.ticks.map(({ at }) => at), area.bottom].map(across), {
    stroke: palette.grid,
  });
  for (const { at, label } of x.ticks) {
    surface.text(label, [at, area.bottom + X_LABEL_DROP_PX], { fill, align: "center" });
  }
  for (const { at, label } of y.ticks) {
    surface.text(label, [area.left - LABEL_GAP_PX, at], { fill, align: "end" });
  }
  paint(surface, palette);
}
