// What a chart is drawn on: a canvas for the screen and for PNG, or SVG text (see svg.js).
// Lengths are in CSS pixels.

import { withinReach } from "../../model/frame.js";

/** @import { Box, Point, Size } from "../../model/frame.js" */

/** @typedef {{fill?: string, stroke?: string, width?: number, dash?: number[], alpha?: number}} Ink */

/**
 * @typedef {object} Lettering
 * @property {string} fill
 * @property {"start" | "center" | "end"} [align]
 * @property {number} [size]
 * @property {boolean} [bold]
 * @property {boolean} [upright] Turned to read from the bottom up.
 */

/**
 * @typedef {object} Surface
 * @property {number} ratio The pixels of a bitmap to a CSS pixel.
 * @property {(lines: Point[][], ink: Ink) => void} lines One shape, so overlaps are no darker.
 * @property {(outline: string, points: Point[], ink: Ink) => void} marks Fills an SVG path at each
 *   point.
 * @property {(text: string, at: Point, lettering: Lettering) => void} text `at` is at half its
 *   height.
 * @property {(bitmap: HTMLCanvasElement) => void} image At the origin.
 * @property {(box: Box, draw: () => void) => void} clip
 * @property {(by: Point, draw: () => void) => void} shift
 */

export const TEXT_PX = 11;

/**
 * @param {string} family
 * @param {Pick<Lettering, "size" | "bold">} lettering
 */
export function fontOf(family, { size = TEXT_PX, bold }) {
  return `${bold ? 600 : 400} ${size}px ${family}`;
}

/**
 * Sizes and clears a canvas.
 *
 * @param {HTMLCanvasElement} canvas
 * @param {Size} size
 * @param {number} ratio
 * @param {string} family Of its font.
 * @returns {Surface | null} Null if the browser has no room for it.
 */
export function canvasSurface(canvas, size, ratio, family) {
  const [width, height] = [size.width, size.height].map((side) => Math.round(side * ratio));
  if (canvas.width !== width || canvas.height !== height) {
    Object.assign(canvas, { width, height });
  }

  const context = canvas.getContext("2d");
  if (!context) {
    return null;
  }
  context.resetTransform();
  context.clearRect(0, 0, width, height);
  context.scale(ratio, ratio);
  Object.assign(context, { lineJoin: "bevel", textBaseline: "middle" });

  /** @type {(settings: Partial<CanvasRenderingContext2D>, draw: () => void) => void} */
  const using = (settings, draw) => {
    context.save();
    Object.assign(context, settings).beginPath();
    draw();
    context.restore();
  };

  return {
    ratio,

    lines: (lines, { fill, stroke, width: lineWidth = 1, dash = [], alpha = 1 }) =>
      using({ fillStyle: fill, strokeStyle: stroke, lineWidth, globalAlpha: alpha }, () => {
        for (const line of lines) {
          withinReach(line).forEach(([x, y], i) => context[i ? "lineTo" : "moveTo"](x, y));
        }
        if (fill) {
          context.fill();
        }
        if (stroke) {
          context.setLineDash(dash);
          context.stroke();
        }
      }),

    marks: (outline, points, { fill, alpha = 1 }) =>
      using({ fillStyle: fill, globalAlpha: alpha }, () => {
        const path = new Path2D(outline);
        for (const [x, y] of points) {
          context.save();
          context.translate(x, y);
          context.fill(path);
          context.restore();
        }
      }),

    text: (text, [x, y], { fill, align = "start", upright, ...font }) =>
      using({ fillStyle: fill, textAlign: align, font: fontOf(family, font) }, () => {
        if (upright) {
          context.transform(0, -1, 1, 0, x - y, y + x);
        }
        context.fillText(text, x, y);
      }),

    image: (bitmap) => context.drawImage(bitmap, 0, 0, bitmap.width / ratio, bitmap.height / ratio),

    clip: ({ left, top, right, bottom }, draw) =>
      using({}, () => {
        context.rect(left, top, right - left, bottom - top);
        context.clip();
        draw();
      }),

    shift: ([x, y], draw) =>
      using({}, () => {
        context.translate(x, y);
        draw();
      }),
  };
}
