// Fetches what a small picture shows.

import { acrossLayers } from "../../model/layers.js";
import { describeSketch, histogramSketch, paceSketch, scalarSketch } from "../../model/sketch.js";
import { isDrawn, isNumeric } from "../kinds.js";

/** @import { Api } from "../../api/client.js" */
/** @import { Kind, LayerSeries, Range } from "../../api/types.js" */
/** @import { Sketch } from "../../model/sketch.js" */

/**
 * @typedef {object} Picture
 * @property {Kind} kind Of the tag's series.
 * @property {Sketch} [sketch]
 * @property {LayerSeries[]} [bars] In place of a sketch: a series for each layer.
 * @property {string} [caption] How to read it, unless it is a plain curve.
 */

const BUCKETS = 128;
const TIME_BUCKETS = 2048;
const HISTOGRAM_STEPS = 20;

/**
 * @param {Api} api
 * @param {{runs: string[], tag: string, kind: Kind, range?: Range}} series
 * @param {AbortSignal} signal
 * @returns {Promise<Sketch | undefined>}
 */
export async function loadSketch(api, series, signal) {
  if (!isNumeric(series)) {
    return histogramSketch(await api.histograms({ ...series, steps: HISTOGRAM_STEPS }, signal));
  }
  const [found] = await api.scalars({ ...series, buckets: BUCKETS }, signal);
  return found && scalarSketch(found);
}

/**
 * The picture that shows a kind of finding best. Most show in their tag's own values.
 *
 * @param {Api} api
 * @param {{runs: string[], tag: string, about?: string}} subject `about` is the finding's kind.
 * @param {AbortSignal} signal
 * @returns {Promise<Picture | null>} Null if the tag has no chart.
 */
export async function loadPicture(api, { runs, tag, about }, signal) {
  const { kind } = (await api.summaries({ runs, tag }, signal)).find(isDrawn) ?? {};
  if (!kind) {
    return null;
  }

  if (about === "slowdown" && isNumeric({ kind })) {
    const [found] = await api.scalars({ runs, tag, x: "time", buckets: TIME_BUCKETS }, signal);
    return { kind, sketch: found && paceSketch(found), caption: "seconds per step" };
  }
  if (about === "vanishing") {
    const [found] = await api.layers(runs, signal);
    const bars = acrossLayers(found?.layers ?? [], tag);
    if (bars.length > 1) {
      return { kind, bars, caption: "by layer, input to output" };
    }
  }

  const sketch = await loadSketch(api, { runs, tag, kind }, signal);
  const usual = isNumeric({ kind }) ? "" : "spread of values";
  return { kind, sketch, caption: (sketch && describeSketch(sketch)) || usual };
}
