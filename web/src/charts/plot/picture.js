// Makes a PNG of a chart that stands on its own, with its title, notes and legend.

import { slotStyle } from "../../model/slots.js";
import { colourOf } from "./marks.js";

/** @import { Palette } from "../../hooks/palette.js" */

/** @typedef {{title: string, notes: string[], legend: {label: string, slot: number}[]}} Captions */

const MARGIN_PX = 14;
const TITLE_PX = 36;
const LINE_PX = 18;
const SWATCH_PX = 15;

/**
 * @param {HTMLCanvasElement} chart
 * @param {Captions} captions
 * @param {Palette} palette
 * @returns {Promise<Blob | null>}
 */
export async function toPicture(chart, { title, notes, legend }, palette) {
  const { clientWidth: width, clientHeight: height } = chart;
  const scale = chart.width / width;
  const lines = [...notes.map((label) => ({ label, slot: -1 })), ...legend];

  const picture = document.createElement("canvas");
  picture.width = chart.width;
  picture.height = (TITLE_PX + height + lines.length * LINE_PX + MARGIN_PX) * scale;

  const context = picture.getContext("2d");
  if (!context) {
    return null;
  }

  context.fillStyle = palette.surface;
  context.fillRect(0, 0, picture.width, picture.height);
  context.scale(scale, scale);
  context.drawImage(chart, 0, TITLE_PX, width, height);

  Object.assign(context, { fillStyle: palette.text, textBaseline: "middle", lineWidth: 3 });
  context.font = `600 ${palette.font}`;
  context.fillText(title, MARGIN_PX, TITLE_PX / 2, width - 2 * MARGIN_PX);
  context.font = palette.font;

  lines.forEach(({ label, slot }, i) => {
    const y = TITLE_PX + height + (i + 0.5) * LINE_PX;
    const x = slot < 0 ? MARGIN_PX : MARGIN_PX + SWATCH_PX * 1.5;
    context.fillText(label, x, y, width - x - MARGIN_PX);

    if (slot >= 0) {
      context.strokeStyle = colourOf(palette, { slot });
      context.setLineDash(slotStyle(slot).dash);
      context.stroke(new Path2D(`M${MARGIN_PX} ${y}h${SWATCH_PX}`));
    }
  });

  return new Promise((resolve) => picture.toBlob(resolve));
}
