// The questions about scalars.

import { joinCsv } from "./csv.js";
import { checked, listAll, queriesFor, request, urlOf } from "./request.js";

/** @import { PointQuery } from "./request.js" */
/** @import { ScalarSeries, Summary, WireNumber } from "./types.js" */

/** @typedef {PointQuery & {smooth?: number}} CurveQuery */

/**
 * The nearest point outside a range. `x` is its place on the axis.
 *
 * @typedef {{x: number, step: number, value: WireNumber, smoothed?: WireNumber | null}} Neighbour
 */

/** @typedef {ScalarSeries & {before?: Neighbour | null, after?: Neighbour | null}} BucketedSeries */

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
   * @param {CurveQuery & {buckets: number, neighbours?: true}} query
   * @param {AbortSignal} signal
   * @returns {Promise<BucketedSeries[]>}
   */
  scalars(query, signal) {
    const { buckets, smooth, superseded, neighbours } = query;
    const shape = { buckets, smooth: smooth || undefined, split: superseded, neighbours };
    return listAll("scalars", queriesFor(query, shape), signal);
  },

  /**
   * The newest values in a range, oldest first. An export has none of a series that it reduced.
   *
   * @param {CurveQuery & {last: number}} query Of one run and tag.
   * @param {AbortSignal} signal
   */
  async lastValues(query, signal) {
    /** @type {{points: {value: WireNumber[]}}[]} */
    const found = await listAll("scalars", queriesFor(query, { last: query.last }), signal);
    return found[0]?.points.value ?? [];
  },

  /**
   * Where to download every point as CSV. One batch streams from the server; more are joined here.
   *
   * @param {CurveQuery[]} queries All with the same smoothing.
   * @returns {Promise<string | Blob>}
   */
  async scalarsCsv(...queries) {
    const parts = queries.flatMap((query) => {
      const { smooth, superseded } = query;
      const batches = queriesFor(query, { format: "csv", smooth: smooth || undefined });
      return batches.map((batch) => ({ url: urlOf("scalars", batch), superseded }));
    });
    if (parts.length === 1) {
      // The page does not hear of a download that fails, so the header alone is asked for first.
      checked(await request(`${parts[0].url}&limit=0`));
      return parts[0].url;
    }

    const replies = [];
    for (const { url, superseded } of parts) {
      const response = await request(url);

      // Some of the runs may lack a tag.
      if (response.status !== 404) {
        replies.push({ text: await checked(response).text(), superseded });
      }
    }
    if (replies.length === 0) {
      throw new Error("These runs are gone.");
    }
    return new Blob(joinCsv(replies), { type: "text/csv" });
  },
};
