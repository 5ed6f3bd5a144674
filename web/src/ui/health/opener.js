// Leads from a step of a report to the chart around it.

import { zoomInto } from "../../charts/sketch/locate.js";
import { useChartOpener } from "../../hooks/opener.js";
import { useServices } from "../../hooks/services.js";

/** @import { Kind } from "../../api/types.js" */
/** @import { FoldedRun } from "../../model/runs.js" */

/** A chart opens after this long, zoomed or not. If the server is out of reach, it says so. */
const MAX_WAIT_MS = 3000;

/** Gives a function that enlarges a chart, zoomed in on a step. */
export function useStepOpener() {
  const { api } = useServices();
  const openChart = useChartOpener();

  /**
   * @param {{run: FoldedRun, kind: Kind, tag: string, at: number}} target
   * @param {number | Promise<number>} [wanted] A step to take in place of `at`, if it comes in time.
   */
  async function open(target, wanted = target.at) {
    const { run, kind, tag } = target;

    async function locate() {
      const at = await wanted;
      return { at, zoom: await zoomInto(api, { runs: run.folders, tag, kind }, at, run.last_step) };
    }

    const late = new Promise((resolve) => setTimeout(resolve, MAX_WAIT_MS));
    openChart({ ...target, ...(await Promise.race([locate().catch(() => null), late])) });
  }
  return open;
}
