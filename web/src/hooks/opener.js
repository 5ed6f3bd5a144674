// Leads from a finding or a layer to its chart.

import { chartId } from "../model/board.js";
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

/** Gives a function that enlarges one run's chart, over steps. */
export function useChartOpener() {
  const { view } = useServices();

  return (/** @type {Target} */ { run, kind, tag, at, zoom }) => {
    const open = chartId({ kind, tag });

    // Zooms on a time axis mean nothing on steps.
    const kept = view.get().x === "step" ? view.get().zoom : new Map();
    view.update({ open, of: run.name, at, x: "step", zoom: withEntry(kept, open, zoom) });
  };
}
