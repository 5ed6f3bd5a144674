// Only this folder talks to the server. The rest of the page is handed an `Api`, so another
// source of the same replies can stand in for this one.

import { follow } from "./follow.js";
import { mergeLayouts } from "./layouts.js";
import { mediaQuestions } from "./media.js";
import { checked, list, listAll, queriesFor, request, status, urlOf } from "./request.js";
import { withHealth } from "./runs.js";
import { scalarQuestions } from "./scalars.js";
import { listTags } from "./tags.js";

/** @import { Histogram, Kind, Range, Run, RunHealth, RunInfo } from "./types.js" */
/** @import { RunLayers, SpanSeries, UnreadablePoint } from "./types.js" */
/** @import { ChangeHandlers } from "./follow.js" */
/** @import { PointQuery } from "./request.js" */

/** @typedef {typeof httpApi} Api */

export const httpApi = {
  status,
  tags: listTags,
  ...scalarQuestions,
  ...mediaQuestions,

  /**
   * @param {string[]} [names] All runs if left out.
   * @param {boolean} [brief] Whether findings and notes may be left out.
   * @returns {Promise<Run[]>}
   */
  async runs(names, brief) {
    /** @type {[RunInfo[], RunHealth[]]} */
    const [infos, healths] = await Promise.all([
      list("runs", "runs", { run: names }),
      brief ? [] : list("health", "runs", { run: names }),
    ]);
    return withHealth(infos, healths);
  },

  /**
   * @param {string[]} runs
   * @param {AbortSignal} signal
   * @returns {Promise<RunLayers[]>} Of those runs that have any.
   */
  layers(runs, signal) {
    return listAll("layers", queriesFor({ runs }, {}), signal);
  },

  /**
   * The charts that the runs have asked for.
   *
   * @param {string[]} runs
   * @param {AbortSignal} signal
   */
  async layouts(runs, signal) {
    return mergeLayouts(await listAll("layouts", queriesFor({ runs }, { last: 1 }), signal));
  },

  /**
   * The end of what the job that wrote a run has printed.
   *
   * @param {string} run
   * @param {AbortSignal} signal
   * @returns {Promise<string | null>}
   */
  async console(run, signal) {
    const response = await request(urlOf("console", { run, partial: true }), signal);
    return response.status === 404 ? null : (await checked(response).json()).text;
  },

  /**
   * Those of the first run that has any. With no `steps` and `bins`, all of them as logged.
   *
   * @param {PointQuery & {kind: Kind, steps?: number, bins?: number, values?: Range}} query
   * @param {AbortSignal} signal
   */
  async histograms(query, signal) {
    const { kind, steps, bins, values } = query;
    const shape = { steps, bins, low: values?.[0], high: values?.[1] };

    /** @type {{kind: Kind, histograms: (Histogram | UnreadablePoint)[]}[]} */
    const found = await listAll("histograms", queriesFor(query, shape), signal);
    return found.find((series) => series.kind === kind)?.histograms ?? [];
  },

  /**
   * @param {PointQuery} query
   * @param {AbortSignal} signal
   * @returns {Promise<SpanSeries[]>}
   */
  nonfinite(query, signal) {
    return listAll("nonfinite", queriesFor(query, {}), signal);
  },

  /**
   * In words, how a chart's points were reduced to fit in an exported file. A server has them all.
   *
   * @type {(query: PointQuery & {kind: Kind}) => string}
   */
  reduction: () => "",

  /**
   * Reports the runs that change: every run at first, and again after each reconnection.
   *
   * @param {ChangeHandlers} handlers
   */
  subscribe(handlers) {
    follow(handlers);
  },
};
