// A histogram chart's points as CSV.

import { histogramCsv } from "../../model/csv.js";

/** @import { SaveCsv } from "../types.js" */

/** @type {SaveCsv} */
export async function saveHistograms(api, { id, tag, kind, runs: [run] }, { zoom }) {
  const query = { runs: run.folders, tag, kind, range: zoom.get(id) };
  const found = await api.histograms(query, new AbortController().signal);
  return new Blob([histogramCsv(run.name, tag, found)], { type: "text/csv" });
}
