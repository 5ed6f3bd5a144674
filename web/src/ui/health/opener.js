// Leads from a step of a report to the chart around it.

import { zoomInto } from "../../charts/sketch/locate.js";
import { useChartOpener } from "../../hooks/opener.js";
import { useServices } from "../../hooks/services.js";

/** @import { Kind } from "../../api/types.js" */
/** @import { FoldedRun } from "../../model/runs.js" */

/** Gives a function that enlarges a chart, zoomed in on a step. */
export function useStepOpener() {
  const { api } = useServices();
  const openChart = useChartOpener();

  /** @param {{run: FoldedRun, kind: Kind, tag: string, at: number}} target */
  async function open(target) {
    const { run, kind, tag, at } = target;

    // If the server is out of reach, the chart says so.
    const finding = zoomInto(api, { runs: run.folders, tag, kind }, at, run.last_step);
    openChart({ ...target, zoom: await finding.catch(() => undefined) });
  }
  return open;
}
