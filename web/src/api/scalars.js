// The questions about scalars.

import { checked, listAll, queriesFor, urlOf } from "./request.js";

/** @import { PointQuery } from "./request.js" */
/** @import { ScalarSeries, Summary } from "./types.js" */

export const scalarQuestions = {
  /**
   * @param {PointQuery} query
   * @param {AbortSignal} signal
   * @returns {Promise<Summary[]>}
   */
  summaries(query, signal) {
    return listAll("series", queriesFor(query, {}), signal);
  },

  /**
   * Superseded points come as a series for each segment.
   *
   * @param {PointQuery & {buckets: number, smooth?: number, superseded?: true}} query
   * @param {AbortSignal} signal
   * @returns {Promise<ScalarSeries[]>}
   */
  scalars(query, signal) {
    const { buckets, smooth, superseded } = query;
    const shape = { buckets, smooth: smooth || undefined, superseded, split: superseded };
    return listAll("scalars", queriesFor(query, shape), signal);
  },

  /**
   * Where to download every point as CSV. One batch streams from the server; more are joined here.
   *
   * @param {PointQuery & {smooth: number}} query
   * @returns {Promise<string | Blob>}
   */
  async scalarsCsv(query) {
    const shape = { format: "csv", smooth: query.smooth || undefined };
    const urls = queriesFor(query, shape).map((batch) => urlOf("scalars", batch));
    if (urls.length === 1) {
      return urls[0];
    }

    const parts = [];
    for (const url of urls) {
      const text = await checked(await fetch(url)).text();
      parts.push(parts.length === 0 ? text : text.slice(text.indexOf("\n") + 1));
    }
    return new Blob(parts, { type: "text/csv" });
  },
};
