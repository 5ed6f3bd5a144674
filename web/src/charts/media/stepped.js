// The step that a chart's slider stands at, and what was logged there. It follows the newest step
// until the slider is moved off it.

import { useMemo } from "preact/hooks";
import { useQuery } from "../../hooks/query.js";
import { useServices, useView } from "../../hooks/services.js";
import { withEntry } from "../../model/lists.js";
import { stopIndex, toStops } from "../../model/media.js";

/** @import { StepSeries } from "../../api/types.js" */
/** @import { Chart } from "../../model/board.js" */

/**
 * @typedef {object} Slider
 * @property {number[]} stops
 * @property {number} index
 * @property {number} step What to call the chart's contents.
 * @property {(index: number) => void} moveTo
 * @property {() => void} hold Stops it from following.
 */

/**
 * @template T
 * @typedef {object} Stepped
 * @property {Slider} [slider] Once the steps are known, and there are any.
 * @property {T} [data] Never another step's, unless `isLate`.
 * @property {boolean} isLate Whether the slider has moved on, and its step's data is on its way.
 * @property {{data?: unknown, error?: Error}} query What to say when there is no `data`.
 */

/** @param {Chart} chart */
function keyOf({ id, of }) {
  return of ? `${id}@${of}` : id;
}

/**
 * A step under the chart's id alone is for every run that has none of its own.
 *
 * @param {Chart} chart
 * @param {Map<string, number>} steps The view's.
 */
export function chosenStep(chart, steps) {
  return steps.get(keyOf(chart)) ?? steps.get(chart.id);
}

/**
 * @template T
 * @param {Chart} chart
 * @param {(step: number, series: StepSeries[], signal: AbortSignal) => Promise<T>} load
 * @returns {Stepped<T>}
 */
export function useStepped(chart, load) {
  const { id, tag, kind, runs } = chart;
  const { api } = useServices();
  const [view, updateView] = useView();
  const source = { runs: runs.flatMap((run) => run.folders), tag, kind };
  const stamps = runs.map((run) => run.stamp);

  const listed = useQuery((signal) => api.steps(source, signal), source, stamps);
  const series = listed.stale && listed.error ? undefined : listed.data;
  const stops = useMemo(() => toStops(series ?? []), [series]);

  const key = keyOf(chart);
  const chosen = chosenStep(chart, view.step);
  const index = useMemo(() => stopIndex(stops, chosen), [stops, chosen]);
  const step = stops[index];

  // A newer step to follow is no new question, or a slow link would drop one answer after another.
  const { data, stale, error } = useQuery(
    async (signal) =>
      series && step !== undefined ? { step, found: await load(step, series, signal) } : null,
    [source, step !== undefined, chosen === undefined ? null : step],
    [stamps, step, series?.map(({ steps }) => steps.length)],
  );

  if (step === undefined) {
    return { isLate: false, query: listed };
  }

  const isBehind = data?.step !== step;
  const isLate = Boolean(stale) && isBehind;
  const shown = isBehind && error ? null : data;
  const mayFollow = key === id || !view.step.has(id);

  /** @param {number | undefined} value */
  const choose = (value) => updateView({ step: withEntry(view.step, key, value) });

  return {
    slider: {
      stops,
      index,
      step: shown && !isLate ? shown.step : step,
      moveTo: (to) => choose(mayFollow && to === stops.length - 1 ? undefined : stops[to]),
      hold: () => choose(shown?.step),
    },
    data: shown?.found,
    isLate,
    query: { error },
  };
}
