// Finds where a chart should open: the very step of a mark, and the steps around it.

import { rangeAround } from "../../model/timeline.js";
import { loadSketch } from "./load.js";

/** @import { Api } from "../../api/client.js" */
/** @import { Kind, Range } from "../../api/types.js" */
/** @import { Nonfinite } from "../../model/traces.js" */

const BUCKETS = 256;

/** A chart opens on at least this many steps to each side, and this many points before its step. */
const MIN_REACH = 100;
const MIN_POINTS = 16;

const { signal } = new AbortController();

/**
 * The first step of a range at which a scalar is NaN, say, found in ever narrower buckets.
 *
 * @param {Api} api
 * @param {{runs: string[], tag: string, range: Range}} series
 * @param {Nonfinite} kind
 * @returns {Promise<number>}
 */
export async function firstStepOf(api, series, kind) {
  const [from, to] = series.range;
  const [found] = from < to ? await api.scalars({ ...series, buckets: BUCKETS }, signal) : [];
  const i = found?.buckets[kind].findIndex((count) => count > 0) ?? -1;
  if (i < 0) {
    return from;
  }

  const ends = [found.buckets.first_step[i], found.buckets.last_step[i]];
  const [low, high] = ends.sort((a, b) => a - b);
  return high - low < to - from ? firstStepOf(api, { ...series, range: [low, high] }, kind) : low;
}

/**
 * The zoom that shows the curve into a step, however seldom the tag was logged.
 *
 * @param {Api} api
 * @param {{runs: string[], tag: string, kind: Kind}} series
 * @param {number} step
 * @param {number | null} lastStep
 * @returns {Promise<Range | undefined>} Undefined if that takes the whole run.
 */
export async function zoomInto(api, series, step, lastStep) {
  for (let reach = MIN_REACH; ;) {
    const zoom = rangeAround(step, lastStep, reach);
    if (!zoom) {
      return undefined;
    }

    const sketch = await loadSketch(api, { ...series, range: [zoom[0], step] }, signal);
    const count = sketch?.points.length ?? 0;
    if (count >= MIN_POINTS || (count > 1 && zoom[0] > step - reach)) {
      return zoom;
    }
    reach *= Math.ceil((2 * MIN_POINTS) / Math.max(count, 1));
  }
}
