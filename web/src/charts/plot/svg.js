// A surface that writes an SVG file. It keeps to SVG 1.1's attributes, which editors and converters
// all read, and its text stays text.

import { withinReach } from "../../model/frame.js";
import { TEXT_PX } from "./surface.js";

/** @import { Point, Size } from "../../model/frame.js" */
/** @import { Ink, Surface } from "./surface.js" */

const BITMAP_RATIO = 3;

/** From the middle of a line of text to its baseline, as a share of the font's size. */
const BASELINE = 0.35;

/** XML has no way to write these. */
const UNWRITABLE = /[\p{Cc}\p{Cs}\ufffe\uffff]/gu;

/** @param {unknown} value */
function escape(value) {
  return String(typeof value === "number" ? Number(value.toFixed(2)) : value)
    .replace(UNWRITABLE, "\ufffd")
    .replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
}

/** @param {Point} point */
const pair = ([x, y]) => `${Number(x.toFixed(2))} ${Number(y.toFixed(2))}`;

/**
 * @param {string} name
 * @param {Record<string, string | number | undefined>} attributes
 * @param {string} [content] Markup.
 */
function element(name, attributes, content) {
  const written = Object.entries(attributes)
    .map(([key, value]) => (value === undefined ? "" : ` ${key}="${escape(value)}"`))
    .join("");
  return content ? `<${name}${written}>${content}</${name}>\n` : `<${name}${written}/>\n`;
}

/** @param {Ink} ink */
function inkAttributes({ fill = "none", stroke, width, dash, alpha }) {
  return {
    fill,
    stroke,
    "stroke-width": width,
    "stroke-dasharray": dash?.join(" ") || undefined,
    "fill-opacity": alpha,
    "stroke-opacity": alpha,
  };
}

/**
 * @param {Size} size
 * @param {number} scale How much larger than `size` the file says that it is.
 * @param {string} family Of its font.
 * @param {(surface: Surface) => void} drawAll
 */
export function toSvg({ width, height }, scale, family, drawAll) {
  let markup = "";
  let clips = 0;

  /** @param {Parameters<typeof element>} parts */
  function add(...parts) {
    markup += element(...parts);
  }

  /** @type {(attributes: Record<string, string>, draw: () => void) => void} */
  const group = (attributes, draw) => {
    const before = markup;
    markup = "";
    draw();
    markup = before + (markup && element("g", attributes, markup));
  };

  drawAll({
    ratio: BITMAP_RATIO,

    lines(lines, ink) {
      const paths = lines.filter((line) => line.length > 1).map(withinReach);
      if (paths.length > 0) {
        const d = paths.map((points) => `M${points.map(pair).join("L")}`).join("");
        add("path", { d, ...inkAttributes(ink) });
      }
    },

    marks(d, points, ink) {
      for (const point of points) {
        add("path", { d, transform: `translate(${pair(point)})`, ...inkAttributes(ink) });
      }
    },

    text(text, [x, y], { fill, align, size = TEXT_PX, bold, upright }) {
      const attributes = {
        x,
        y: y + size * BASELINE,
        fill,
        "font-size": size,
        "font-weight": bold ? "bold" : undefined,
        "text-anchor": align === "center" ? "middle" : align,
        transform: upright ? `rotate(-90 ${pair([x, y])})` : undefined,
      };
      add("text", attributes, escape(text));
    },

    image(bitmap) {
      const size = { width: bitmap.width / BITMAP_RATIO, height: bitmap.height / BITMAP_RATIO };
      add("image", { ...size, "xlink:href": bitmap.toDataURL() });
    },

    clip({ left: x, top: y, right, bottom }, draw) {
      const id = `clip${clips++}`;
      add("clipPath", { id }, element("rect", { x, y, width: right - x, height: bottom - y }));
      group({ "clip-path": `url(#${id})` }, draw);
    },

    shift: (by, draw) => group({ transform: `translate(${pair(by)})` }, draw),
  });

  const root = {
    xmlns: "http://www.w3.org/2000/svg",
    "xmlns:xlink": "http://www.w3.org/1999/xlink",
    width: width * scale,
    height: height * scale,
    viewBox: `0 0 ${width} ${height}`,
    "font-family": family,
    "stroke-linejoin": "bevel",
  };
  return element("svg", root, markup);
}
