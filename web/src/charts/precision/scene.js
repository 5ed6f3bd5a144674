// Draws precision against recall.

import { dashPattern } from "../../model/dashes.js";
import { formatSteps } from "../../model/format.js";
import { withRange } from "../../model/clip.js";
import { layOut } from "../../model/frame.js";
import { colourOf, LINE_PX } from "../plot/marks.js";
import { SHAPES } from "../plot/shapes.js";

/** @import { Range } from "../../api/types.js" */
/** @import { Line } from "../../model/board.js" */
/** @import { Point, Size } from "../../model/frame.js" */
/** @import { CurvePoint } from "../../model/precision.js" */
/** @import { Scene } from "../plot/scene.js" */

/** @typedef {Line & {step: number, points: CurvePoint[]}} Curve */

/** A curve of so few points shows them, since it is only guessed between them. */
const MAX_DOTS = 25;

/**
 * @param {Curve[]} curves
 * @param {Size} size
 * @param {{step: number, zoom?: Range, yRange?: Range}} options
 * @returns {Scene}
 */
export function precisionScene(curves, size, options) {
  const { step, zoom, yRange } = options;
  const all = curves.flatMap(({ points }) => points);

  // Raw curves may be in percent.
  const reach = (/** @type {"recall" | "precision"} */ name) =>
    /** @type {Range} */ ([0, all.reduce((most, point) => Math.max(most, point[name]), 1)]);
  const span = zoom ?? reach("recall");
  const values = withRange({ values: reach("precision"), above: null, below: null }, yRange).values;
  const frame = layOut(size, { span, values, lanes: [], xMode: "tag", exact: true, titled: true });

  const recalls = all.map(({ recall }) => recall).filter((x) => x >= span[0] && x <= span[1]);
  const legend = curves.map(({ run, dash, label, step: own }) => ({
    run,
    dash,
    label: [label, own !== step && formatSteps(own, own)].filter(Boolean).join(", "),
  }));

  return {
    frame,
    stops: [...new Set(recalls)].sort((a, b) => a - b),
    limits: reach("recall"),
    captions: { x: "Recall", y: "Precision", remark: formatSteps(step, step), legend },
    resize: (other) => precisionScene(curves, other, options),

    paint: (surface, palette) =>
      surface.clip(frame.area, () => {
        for (const { run, dash, points } of curves) {
          const stroke = colourOf(palette, run);
          /** @type {Point[]} */
          const line = points.map((at) => [frame.x.place(at.recall), frame.y.place(at.precision)]);

          surface.lines([line], { stroke, width: LINE_PX, dash: dashPattern(dash) });
          if (new Set(line.map(String)).size <= MAX_DOTS) {
            surface.marks(SHAPES.dot, line, { fill: stroke });
          }
        }
      }),
  };
}
