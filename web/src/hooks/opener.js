// Leads from a finding or a layer to its chart.

import { chartId } from "../model/ids.js";
import { withEntry } from "../model/lists.js";
import { useServices } from "./services.js";

/** @import { Kind, Range } from "../api/types.js" */

/**
 * @typedef {object} Target
 * @property {{name: string}} run
 * @property {Kind} kind
 * @property {string} tag
 * @property {number | null} at The step to point out.
 * @property {Range} [zoom] The whole run if left out.
 */

/** Gives a function that enlarges one run's chart, over steps. Closing it restores the axes. */
export function useChartOpener() {
  const { view } = useServices();

  return (/** @type {Target} */ { run, kind, tag, at, zoom }) => {
    const open = chartId({ kind, tag });
    const { x, xtag, zoom: zooms, range } = view.get();

    // Zooms on another axis mean nothing on steps.
    const kept = x === "step" && !xtag ? zooms : new Map();
    view.update({
      open,
      of: run.name,
      at,
      x: "step",
      xtag: "",
      xscale: "linear",
      zoom: withEntry(kept, open, zoom),
      range: withEntry(range, open, undefined),
    });
  };
}
