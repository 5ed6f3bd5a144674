// The x axis that a scalar chart gets, its name, and what it has no place for.

import { formatCount } from "../../model/format.js";
import { onAxis } from "../../model/runs.js";
import { isOfMachine } from "../../model/tags.js";
import { countLeftOut } from "../../model/traces.js";
import { axisTag, describeMisfits } from "../../model/xtag.js";

/** @import { Chart } from "../../model/board.js" */
/** @import { View } from "../../state/view.js" */
/** @import { Loaded } from "./load.js" */

export const AXIS_TITLES = { step: "Step", relative: "Relative", time: "Wall time" };

/**
 * A tag stands in for steps only, so a time axis goes before it. The machine's steps count samples,
 * and have nothing to do with the tag's.
 *
 * @param {Chart} chart
 * @param {Pick<View, "x" | "xtag" | "xscale">} view
 */
export function chooseAxis(chart, view) {
  const { x, drawn, note } = onAxis(chart.runs, view.x);
  const names = new Set(drawn.map((run) => run.name));
  const lines = chart.lines.filter(({ run }) => names.has(run.name));

  const wanted = axisTag(view);
  const apart = isOfMachine(chart.tag) !== isOfMachine(wanted);
  const itself = lines.every(({ tag }) => tag === wanted);
  const xtag = apart || itself ? "" : wanted;

  const log = view.xscale === "log" && x !== "time";
  return { x, xtag, log, lines, note: xtag === wanted ? note : "Over steps" };
}

/**
 * @param {Loaded} loaded
 * @returns {string} Empty if the axis is the one asked for, and has all that matters.
 */
export function describeLeftOut({ xMode, curves, grid, misfits }) {
  const { xtag = "", lacking = 0, falling = 0, unlike = 0, points = 0 } = misfits ?? {};
  if (xtag && xMode !== "tag") {
    const flaw = unlike
      ? "counts its steps differently"
      : falling
        ? "does not rise"
        : "is not logged";
    return `Over steps, as ${xtag} ${flaw}`;
  }

  const unlogged = (grid.log ? curves : []).reduce((sum, { buckets }) => {
    const positive = buckets.filter(({ span }) => span[0] > 0);
    return sum + countLeftOut(buckets, positive);
  }, 0);

  const parts = [
    ...describeMisfits({ lacking, falling, unlike }, xtag, "lines"),
    points && `${formatCount(points, "point")} with no ${xtag}`,
    unlogged && `${formatCount(unlogged, "point")} at x ≤ 0`,
  ].filter(Boolean);
  return parts.length > 0 ? `Leaves out ${parts.join(", ")}` : "";
}
