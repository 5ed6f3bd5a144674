// Asks about the kinds that are shown a step at a time: texts, images, audio and curves.

import { checked, listAll, queriesFor, request } from "./request.js";

/** @import { Kind, MediaPoint, Range, StepSeries } from "./types.js" */

/** @typedef {{runs: string[], tag: string, kind: Kind}} MediaSource */

/** @type {Record<Kind, {route: string, key: string}>} `key` names the list in each series. */
export const MEDIA_LISTS = {
  text: { route: "texts", key: "texts" },
  image: { route: "images", key: "images" },
  audio: { route: "audio", key: "clips" },
  pr_curve: { route: "pr_curves", key: "pr_curves" },
};

/**
 * Past 2^53, a step has been rounded on its way here, and the logged one lies close to it.
 *
 * @param {number} step
 * @returns {Range}
 */
function around(step) {
  const slack = Number.isSafeInteger(step) ? 0 : Math.abs(step) * Number.EPSILON;
  return [step - slack, step + slack];
}

export const mediaQuestions = {
  /**
   * @param {MediaSource} source
   * @param {AbortSignal} signal
   * @returns {Promise<StepSeries[]>}
   */
  async steps(source, signal) {
    /** @type {(StepSeries & {kind: Kind})[]} */
    const found = await listAll("steps", queriesFor(source, {}), signal);
    return found.filter(({ kind }) => kind === source.kind);
  },

  /**
   * All that the runs logged at one step. An image's `url` is ready for an `img`.
   *
   * @param {MediaSource & {step: number}} query
   * @param {AbortSignal} signal
   * @returns {Promise<MediaPoint[]>}
   */
  async media({ step, ...source }, signal) {
    const { route, key } = MEDIA_LISTS[source.kind];

    /** @type {({run: string} & Record<string, MediaPoint[]>)[]} */
    const found = await listAll(route, queriesFor({ ...source, range: around(step) }, {}), signal);
    return found
      .flatMap((series) => series[key].map((point) => ({ ...point, run: series.run })))
      .filter((point) => point.step === step);
  },

  /**
   * @param {string} url As `media` gave it.
   * @param {AbortSignal} signal
   */
  async clip(url, signal) {
    return checked(await request(`${url}&partial=true`, signal)).blob();
  },
};
