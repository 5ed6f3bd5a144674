// Draws a metric against one hyperparameter, for the screen and for a saved figure.

import { SHAPES } from "../../charts/plot/shapes.js";
import { layOut } from "../../model/frame.js";
import { groupBy } from "../../model/lists.js";
import { layOutScatter } from "../../model/scatter.js";

/** @import { Captions, Scene } from "../../charts/plot/scene.js" */
/** @import { Size } from "../../model/frame.js" */
/** @import { Point, Result } from "../../model/scatter.js" */

/** From so many points on, they are drawn smaller. */
const CROWD = 300;
const RADII = { few: { drawn: 4, undrawn: 3 }, many: { drawn: 2.5, undrawn: 1 } };
const UNDRAWN_ALPHA = 0.55;

/** @param {number} r */
const disc = (r) => `M${-r} 0a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0z`;

/** @type {(points: Point[]) => [number, number][]} */
const places = (points) => points.map(({ x, y }) => [x, y]);

/**
 * @param {Result[]} results
 * @param {Size} size
 * @param {{slotOf: Map<string, number>, captions: Captions, higher: boolean}} options The title of
 *   the x axis is the hyperparameter's name.
 * @returns {Scene & {points: Point[]}}
 */
export function scatterScene(results, size, options) {
  const { slotOf, captions, higher } = options;
  const { points, area, xTicks, yTicks, xLog, yLog } = layOutScatter(
    results,
    captions.x,
    size,
    higher,
  );
  const plain = layOut(size, { span: [0, 1], values: null, lanes: [], xMode: "tag" });
  const [x, y] = [
    { ...plain.x, ticks: xTicks },
    { ...plain.y, ticks: yTicks },
  ];

  const sound = points.filter(({ bad }) => !bad);
  const bySlot = groupBy(sound, ({ trial }) => slotOf.get(trial.runs[0].name) ?? -1);
  const { drawn, undrawn } = points.length > CROWD ? RADII.many : RADII.few;

  return {
    points,
    captions: { ...captions, legend: captions.legend.filter(({ run }) => bySlot.has(run.slot)) },
    frame: { ...plain, area, x, y, xLog, log: yLog },
    stops: [],
    resize: (other) => scatterScene(results, other, options),

    paint(surface, palette) {
      for (const [slot, some] of [...bySlot].sort(([a], [b]) => a - b)) {
        const ink =
          slot < 0 ? { fill: palette.label, alpha: UNDRAWN_ALPHA } : { fill: palette.runs[slot] };
        surface.marks(disc(slot < 0 ? undrawn : drawn), places(some), ink);
      }
      surface.marks(SHAPES.nan, places(points.filter(({ bad }) => bad)), { fill: palette.bad });
    },
  };
}
