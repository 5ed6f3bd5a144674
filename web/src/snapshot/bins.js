// Rebins histograms, as the server does for `bins=`. See docs/api.md.

import { clamp, extentOf } from "../model/numbers.js";

/** @import { Histogram, Range, UnreadablePoint } from "../api/types.js" */

/**
 * What the finite values span. A point that counts its NaNs has the extremes of its finite values,
 * but another bad one has not. Where all are such, only their edges tell.
 *
 * @param {(Histogram | UnreadablePoint)[]} points
 * @returns {Range}
 */
export function finiteRange(points) {
  const readable = points.flatMap((point) => ("error" in point ? [] : point));
  const sound = readable.filter((one) => one.count && (one.nan !== null || !one.has_nonfinite));
  const finite = (/** @type {unknown[]} */ all) => all.filter((one) => typeof one === "number");

  return (
    extentOf(finite(sound.flatMap(({ min, max }) => [min, max]))) ??
    extentOf(finite(readable.flatMap(({ edges }) => edges))) ?? [0, 0]
  );
}

/**
 * Everything is halved on the way, so that the widest range of doubles does not overflow.
 *
 * @param {Range} range
 * @param {number} bins
 */
export function equalEdges([low, high], bins) {
  return Array.from({ length: bins + 1 }, (_, i) => {
    const half = ((high / 2 - low / 2) / bins) * i;
    return i === bins ? high : Math.min(low + half + half, high);
  });
}

/**
 * What lies outside goes to an end bin.
 *
 * @param {number[]} edges
 * @param {number} value
 */
function binOf(edges, value) {
  const bins = edges.length - 1;
  const [low, high] = [edges[0], edges[bins]];
  const position = ((value / 2 - low / 2) / (high / 2 - low / 2)) * bins;
  const guess = clamp(Math.floor(position) || 0, [0, bins - 1]);

  if (guess > 0 && value < edges[guess]) {
    return guess - 1;
  }
  return guess + Number(guess + 1 < bins && low < high && value >= edges[guess + 1]);
}

/**
 * Spreads each bin's count evenly over the new bins that it overlaps.
 *
 * @param {Histogram} histogram
 * @param {number[]} edges
 * @returns {Histogram}
 */
export function rebin(histogram, edges) {
  const counts = edges.slice(1).map(() => 0);

  histogram.counts.map(Number).forEach((count, i) => {
    // Without two finite edges there is no interval, so the one place that is known has it all.
    const [from, to] = [Number(histogram.edges[i]), Number(histogram.edges[i + 1])];
    const left = Number.isFinite(from) ? from : Number.isNaN(to) ? edges[0] : to;
    const right = Number.isFinite(to) && to >= left ? to : left;

    const last = binOf(edges, right);
    const half = right / 2 - left / 2;
    let placed = 0;
    for (let bin = binOf(edges, left); bin < last && half > 0; bin++) {
      const soFar = count * ((edges[bin + 1] / 2 - left / 2) / half);
      counts[bin] += soFar - placed;
      placed = soFar;
    }
    counts[last] += count - placed;
  });
  return { ...histogram, edges, counts };
}
