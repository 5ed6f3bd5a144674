// The y axis of one scalar chart, where it differs from that of all.

import { useView } from "../../hooks/services.js";
import { withEntry } from "../../model/lists.js";

/** @import { Range } from "../../api/types.js" */
/** @import { Chart } from "../../model/board.js" */

/** @param {Chart} chart */
export function useOwnScale({ id }) {
  const [view, updateView] = useView();

  return {
    log: (view.scale.get(id) ?? view.y) === "log",
    yRange: view.range.get(id),

    /** @param {boolean} log */
    setLog(log) {
      const scale = log ? "log" : "linear";
      updateView({ scale: withEntry(view.scale, id, scale === view.y ? undefined : scale) });
    },

    /** @param {Range | undefined} range */
    setRange: (range) => updateView({ range: withEntry(view.range, id, range) }),
  };
}
