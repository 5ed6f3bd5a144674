// A chart as a figure that stands on its own: at a fixed size, with a title, axis titles, a legend
// and notes.

import { dashPattern } from "../../model/dashes.js";
import { legendKeys, wrapText } from "../../model/legend.js";
import { colourOf, LINE_PX, rectangle } from "./marks.js";
import { drawScene, sharp } from "./scene.js";
import { canvasSurface, fontOf } from "./surface.js";
import { toSvg } from "./svg.js";

/** @import { Palette } from "../../hooks/palette.js" */
/** @import { Frame, Point, Size } from "../../model/frame.js" */
/** @import { Scene } from "./scene.js" */
/** @import { Lettering, Surface } from "./surface.js" */

/** @typedef {{size: Size, draw: (surface: Surface) => void}} Figure */

/** Laid out small and saved larger, so that its text can be read in one column of a paper. */
const WIDTH_PX = 480;
const PLOT_HEIGHT_PX = 260;
const SCALE = 1.5;
const PNG_RATIO = 2;

const FAMILY = "Helvetica, Arial, sans-serif";
const PAPER = "#ffffff";

const MARGIN_PX = 10;
const ROW_PX = 16;
const TICK_PX = 3;
const X_LABELS_PX = 22;
const SWATCH_PX = 26;
const SWATCH_GAP_PX = 5;
const KEY_GAP_PX = 14;
const TEXT_WIDTH_PX = WIDTH_PX - 2 * MARGIN_PX;

const TITLE = { size: 14, bold: true };
const AXIS_TITLE = { size: 12 };
const NOTE = { size: 10 };

/**
 * @param {string} text
 * @param {Pick<Lettering, "size" | "bold">} lettering
 */
function widthOf(text, lettering) {
  const context = /** @type {CanvasRenderingContext2D} */ (
    document.createElement("canvas").getContext("2d")
  );
  context.font = fontOf(FAMILY, lettering);
  return context.measureText(text).width;
}

/**
 * @param {string} text
 * @param {Pick<Lettering, "size" | "bold">} lettering
 * @param {number} [width]
 */
function wrap(text, lettering, width = TEXT_WIDTH_PX) {
  return wrapText(text, (part) => widthOf(part, lettering) <= width);
}

/**
 * Sets the keys side by side in centred rows. Those of the dashes begin a row of their own.
 *
 * @param {ReturnType<typeof legendKeys>} keys
 */
function flowKeys(keys) {
  const indent = SWATCH_PX + SWATCH_GAP_PX;

  /** @type {number[]} The width of each row. */
  const rows = [];

  const placed = keys.map((key, i) => {
    const lines = wrap(key.text, {}, TEXT_WIDTH_PX - indent);
    const width = lines.length > 1 ? TEXT_WIDTH_PX : indent + widthOf(key.text, {});
    const after = (rows.at(-1) ?? Infinity) + KEY_GAP_PX;
    const follows = after + width <= TEXT_WIDTH_PX && !key.run === !keys[i - 1].run;

    if (follows) {
      rows[rows.length - 1] = after + width;
    } else {
      rows.push(...lines.map(() => width));
    }
    return { ...key, lines, left: follows ? after : 0, row: rows.length - lines.length };
  });
  return { placed, rows };
}

/**
 * Print needs firmer axes than the screen has.
 *
 * @param {Surface} surface
 * @param {Frame} frame
 * @param {string} stroke
 */
function drawSpines(surface, { area, x, y }, stroke) {
  const [left, bottom] = [sharp(area.left), sharp(area.bottom)];

  /** @type {(x1: number, y1: number, x2: number, y2: number) => Point[]} */
  const segment = (x1, y1, x2, y2) => [
    [x1, y1],
    [x2, y2],
  ];
  const lines = [
    segment(left, area.top, left, bottom),
    segment(left, bottom, area.right, bottom),
    ...x.ticks.map(({ at }) => segment(at, bottom, at, bottom + TICK_PX)),
    ...y.ticks.map(({ at }) => segment(left - TICK_PX, sharp(at), left, sharp(at))),
  ];
  surface.lines(lines, { stroke, width: 0.75 });
}

/**
 * @param {Scene} shown
 * @param {{title: string, notes: string[], nameOf: (run: string) => string}} words
 * @param {Palette} colours For white paper.
 * @returns {Figure}
 */
export function toFigure(shown, { title, notes, nameOf }, colours) {
  const { captions } = shown;
  const palette = { ...colours, label: colours.text };
  const fill = palette.text;

  /** @type {(text: string, log: boolean, width: number) => string[]} */
  const axisTitle = (text, log, width) =>
    wrap(log ? `${text} (log scale)` : text, AXIS_TITLE, width);
  const yTitle = axisTitle(captions.y, shown.frame.log, PLOT_HEIGHT_PX - 2 * X_LABELS_PX);
  const left = MARGIN_PX + yTitle.length * ROW_PX - TICK_PX;

  const scene = shown.resize({ width: WIDTH_PX - left, height: PLOT_HEIGHT_PX }) ?? shown;
  const { area, xLog } = scene.frame;
  const heading = title === captions.y ? [] : wrap(title, TITLE);
  const xTitle = axisTitle(captions.x, xLog, area.right - area.left);
  const keys = flowKeys(legendKeys(captions.legend, nameOf));
  const remarks = [captions.remark ?? "", ...(shown.notes ?? []), ...notes].flatMap((note) =>
    wrap(note, NOTE),
  );

  const plotTop = 2 * MARGIN_PX + heading.length * ROW_PX;
  const xTitleTop = plotTop + area.bottom + X_LABELS_PX;
  const keysTop = xTitleTop + xTitle.length * ROW_PX + MARGIN_PX / 2;
  const remarksTop = keysTop + keys.rows.length * ROW_PX;
  const bottom = remarksTop + remarks.length * ROW_PX + MARGIN_PX;
  const size = { width: WIDTH_PX, height: 2 * Math.ceil(bottom / 2) };

  /** @param {Surface} surface */
  function draw(surface) {
    /** @type {(lines: string[], at: Point, lettering: Partial<Lettering>) => void} */
    const write = (lines, [x, y], lettering) =>
      lines.forEach((line, i) => {
        const down = (i + 0.5) * ROW_PX;
        const at = /** @type {Point} */ (lettering.upright ? [x + down, y] : [x, y + down]);
        surface.text(line, at, { fill, align: "center", ...lettering });
      });

    surface.lines([rectangle([0, size.width], [0, size.height])], { fill: PAPER });
    write(heading, [WIDTH_PX / 2, MARGIN_PX], TITLE);
    surface.shift([left, plotTop], () => {
      drawScene(surface, scene, palette);
      drawSpines(surface, scene.frame, fill);
    });
    write(yTitle, [MARGIN_PX, plotTop + area.bottom / 2], { ...AXIS_TITLE, upright: true });
    write(xTitle, [left + (area.left + area.right) / 2, xTitleTop], AXIS_TITLE);

    for (const { run, dash, lines, ...key } of keys.placed) {
      const [x, y] = [(WIDTH_PX - keys.rows[key.row]) / 2 + key.left, keysTop + key.row * ROW_PX];
      const stroke = run ? colourOf(palette, run) : fill;
      const swatch = [x, x + SWATCH_PX].map((end) => /** @type {Point} */ ([end, y + ROW_PX / 2]));
      surface.lines([swatch], { stroke, width: LINE_PX, dash: dashPattern(dash) });
      write(lines, [x + SWATCH_PX + SWATCH_GAP_PX, y], { align: "start" });
    }
    write(remarks, [WIDTH_PX / 2, remarksTop], { ...NOTE, fill: colours.label });
  }
  return { size, draw };
}

/** @param {Figure} figure */
export function figureSvg({ size, draw }) {
  return new Blob([toSvg(size, SCALE, FAMILY, draw)], { type: "image/svg+xml" });
}

/**
 * @param {Figure} figure
 * @returns {Promise<Blob>}
 */
export async function figurePng({ size, draw }) {
  const canvas = document.createElement("canvas");
  const surface = canvasSurface(canvas, size, SCALE * PNG_RATIO, FAMILY);
  if (surface) {
    draw(surface);
  }

  const png = surface && (await new Promise((resolve) => canvas.toBlob(resolve)));
  if (!png) {
    throw new Error("The browser could not make the picture.");
  }
  return png;
}
