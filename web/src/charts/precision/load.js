// Fetches the precision-recall curves of a chart's runs as they stood at one step.

import { groupBy } from "../../model/lists.js";
import { standings, stopIndex, toStops } from "../../model/media.js";
import { curvesCsv } from "../../model/precision.js";
import { chosenStep } from "../media/stepped.js";

/** @import { Api } from "../../api/client.js" */
/** @import { StepSeries } from "../../api/types.js" */
/** @import { Chart } from "../../model/board.js" */
/** @import { SaveCsv } from "../types.js" */

/**
 * A curve for each folder that had one by then. Of several at one step, the last counts.
 *
 * @param {Api} api
 * @param {Chart} chart
 * @param {{step: number, series: StepSeries[]}} moment
 * @param {AbortSignal} signal
 */
export async function loadCurvesAtStep(api, { tag, kind }, { step, series }, signal) {
  const byStep = groupBy(standings(series, step), (standing) => standing.step);
  const found = await Promise.all(
    [...byStep].map(([own, alike]) =>
      api.media({ runs: alike.map(({ run }) => run), tag, kind, step: own }, signal),
    ),
  );
  return new Map(found.flat().map((curve) => [curve.run, curve]));
}

/** @type {SaveCsv} */
export async function saveCurves(api, chart, view) {
  const { tag, kind, runs } = chart;
  const { signal } = new AbortController();

  const series = await api.steps({ runs: runs.flatMap((run) => run.folders), tag, kind }, signal);
  const stops = toStops(series);
  const step = stops[stopIndex(stops, chosenStep(chart, view.step))];
  const curves = await loadCurvesAtStep(api, chart, { step, series }, signal);
  return new Blob([curvesCsv(tag, [...curves.values()])], { type: "text/csv" });
}
