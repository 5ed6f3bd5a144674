// Paints a heat map as one bitmap. Thousands of translucent rectangles would make scrolling stutter
// wherever the browser draws without a GPU.

import { clamp } from "../../model/numbers.js";

/** @import { Frame } from "../../model/frame.js" */
/** @import { HeatColumn } from "../../model/heatmap.js" */
/** @import { Surface } from "../plot/surface.js" */

/** Even one value in a bin shows. */
const MIN_ALPHA = 0.08;
const MIN_CELL_PX = 2;

const CHANNELS = 4;
const ALPHA = 3;

/**
 * Only the alpha of each pixel. Edges fall on whole device pixels, so no seams show.
 *
 * @param {Frame} frame
 * @param {HeatColumn[]} columns
 * @param {number} ratio Device pixels to a CSS pixel.
 */
function shade({ x, y, size }, columns, ratio) {
  const [width, height] = [size.width, size.height].map((side) => Math.ceil(side * ratio) || 1);
  const image = new ImageData(width, height);
  const pixels = image.data;

  for (const { reach, cells } of columns) {
    const [left, right] = reach.map((end) => clamp(Math.round(x.place(end) * ratio), [0, width]));

    for (const { low, high, heat } of cells) {
      const top = Math.round(y.place(high) * ratio);
      const span = Math.round(y.place(low) * ratio) - top || MIN_CELL_PX * ratio;
      const alpha = 255 * (MIN_ALPHA + (1 - MIN_ALPHA) * heat);

      for (let row = Math.max(top, 0); row < Math.min(top + span, height); row++) {
        for (let column = left; column < right; column++) {
          const at = (row * width + column) * CHANNELS + ALPHA;
          pixels[at] = Math.max(pixels[at], alpha);
        }
      }
    }
  }
  return image;
}

/**
 * @param {Surface} surface
 * @param {Frame} frame
 * @param {HeatColumn[]} columns
 * @param {string} colour
 */
export function paintHeat(surface, frame, columns, colour) {
  const image = shade(frame, columns, surface.ratio);
  const { width, height } = image;
  const bitmap = Object.assign(document.createElement("canvas"), { width, height });
  const painter = bitmap.getContext("2d", { willReadFrequently: true });

  if (painter) {
    painter.putImageData(image, 0, 0);
    painter.globalCompositeOperation = "source-in";
    painter.fillStyle = colour;
    painter.fillRect(0, 0, width, height);
    surface.image(bitmap);
  }
}
