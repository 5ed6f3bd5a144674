// A scalar chart's points as CSV.

import { onAxis } from "../../model/runs.js";

/** @import { SaveCsv } from "../types.js" */

/** @type {SaveCsv} */
export function saveScalars(api, { id, tag, runs }, { x, smooth, zoom }) {
  const range = zoom.get(id);
  const folders = runs.flatMap((run) => run.folders);
  return api.scalarsCsv({ runs: folders, tag, range, x: range && onAxis(runs, x).x, smooth });
}
