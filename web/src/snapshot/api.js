// Answers the page's questions from an exported file, in place of a server.

import { mergeLayouts } from "../api/layouts.js";
import { withHealth } from "../api/runs.js";
import { chartId } from "../model/ids.js";
import { formatCount, formatInteger } from "../model/format.js";
import { groupBy } from "../model/lists.js";
import { extentOf } from "../model/numbers.js";
import { equalEdges, finiteRange, rebin } from "./bins.js";
import { finiteCount, joinSpans } from "./curves.js";
import { mediaAnswers } from "./media.js";
import { openPieces } from "./pieces.js";
import { loadStretches, scalarAnswers } from "./scalars.js";
import { thin } from "./thin.js";

/** @import { Api } from "../api/client.js" */
/** @import { PointQuery } from "../api/request.js" */
/** @import { Histogram, Kind, Range, Span, UnreadablePoint } from "../api/types.js" */
/** @import { ReadElement } from "./pieces.js" */
/** @import { StoredHistograms, Listing, StoredLayouts } from "./types.js" */

/** @typedef {Awaited<ReturnType<typeof openPieces>>} Pieces */

/**
 * @template T
 * @typedef {(Listing & {stored: T})[]} Loaded
 */

/**
 * @template {{step: number}} T
 * @param {T[]} points
 * @param {Range} [range]
 */
function within(points, [from, to] = [-Infinity, Infinity]) {
  return points.filter(({ step }) => step >= from && step <= to);
}

/** @param {Histogram | UnreadablePoint} point */
function isBad(point) {
  return !("error" in point) && point.has_nonfinite;
}

/** @param {Partial<StoredHistograms>} stored Of any kind. */
function holdsHistograms({ points }) {
  return points?.series.some((series) => "histograms" in series);
}

/**
 * An export holds no superseded histograms.
 *
 * @param {Pieces} pieces
 * @param {PointQuery} query
 */
async function loadHistograms(pieces, query) {
  /** @type {Loaded<StoredHistograms>} */
  const found = query.superseded ? [] : await pieces.load(query);
  return found.filter(({ stored }) => holdsHistograms(stored));
}

/**
 * The even picks, with the farthest values put back among them.
 *
 * @param {StoredHistograms} stored
 * @param {Kind} kind A reply has both kinds, if its tag was logged as both.
 */
function histogramsOf({ points, lowest, highest }, kind) {
  const [picked, ...extremes] = [points, lowest, highest].map(
    (reply) => reply?.series.find((series) => series.kind === kind)?.histograms ?? [],
  );

  const all = [...picked];
  for (const extreme of extremes.flat()) {
    if (!all.some(({ step }) => step === extreme.step)) {
      all.splice(all.findLastIndex(({ step }) => step < extreme.step) + 1, 0, extreme);
    }
  }
  return all;
}

/**
 * @param {StoredHistograms} stored
 * @param {Kind} kind
 * @param {Range} [range]
 * @returns {Span[]}
 */
function histogramSpans(stored, kind, [from, to] = [-Infinity, Infinity]) {
  if (!stored.nonfinite) {
    return joinSpans(
      within(histogramsOf(stored, kind), [from, to]).map((point) => ({
        first_step: point.step,
        last_step: point.step,
        count: Number(isBad(point)),
      })),
    );
  }

  // With steps left out, a span that the range cuts has its count in proportion.
  const spans = stored.nonfinite.series.find((series) => series.kind === kind)?.spans ?? [];
  return spans.flatMap(({ first_step, last_step, count }) => {
    const [low, high] = [Math.min(first_step, last_step), Math.max(first_step, last_step)];
    const [first, last] = [Math.max(low, Math.ceil(from)), Math.min(high, Math.floor(to))];
    const share = (last - first + 1) / (high - low + 1);
    return share > 0 ? { first_step: first, last_step: last, count: Math.ceil(count * share) } : [];
  });
}

/**
 * @param {Pieces} pieces
 * @param {PointQuery} query
 */
async function loadSpans(pieces, query) {
  const lists = (await loadStretches(pieces, query)).map(
    ({ run, tag, kind, stretches, indexes }) => {
      const parts = indexes.map((i) => ({
        first_step: stretches.first_step[i],
        last_step: stretches.last_step[i],
        count: stretches.count[i] - finiteCount(stretches, i),
      }));
      return { run, tag, kind, spans: joinSpans(parts) };
    },
  );

  for (const { run, tag, kind, stored } of await loadHistograms(pieces, query)) {
    lists.push({ run, tag, kind, spans: histogramSpans(stored, kind, query.range) });
  }
  return lists.filter(({ spans }) => spans.length > 0);
}

/** @param {Listing[]} listings Of one chart. */
function describeReduction(listings) {
  const stride = listings.reduce((most, one) => Math.max(most, one.stride ?? 0), 0);
  const { steps = 0, count = 0 } = listings.find((one) => one.steps) ?? {};
  const missing = listings.filter((one) => one.steps === 0).length;

  if (stride > 0) {
    return `Reduced for export: up to ${formatInteger(stride)} points merged, spikes kept`;
  }
  if (missing > 0) {
    return `Too large to export: ${formatInteger(missing)} of ${formatCount(listings.length, "run")} left out`;
  }
  return steps > 0
    ? `Reduced for export: about ${formatInteger(steps)} of ${formatInteger(count)} steps`
    : "";
}

/**
 * @param {ReadElement} readElement
 * @returns {Promise<Api>}
 */
export async function openSnapshot(readElement) {
  const pieces = await openPieces(readElement);
  const { time, status, runs, health, tags, layers } = pieces.catalog;
  const allRuns = withHealth(runs.runs, health.runs);

  return {
    status: async () => ({ ...status, exported: time }),

    runs: async (names) => allRuns.filter(({ name }) => names?.includes(name) ?? true),

    async tags(names) {
      const logged = groupBy(pieces.find({ runs: names }), chartId);
      return tags.tags.flatMap((tag) => {
        const listings = logged.get(chartId(tag)) ?? [];
        const [points, last_step] = [
          extentOf(listings.map((one) => one.points))?.[1],
          extentOf(listings.map((one) => one.last_step))?.[1],
        ];
        return listings.length > 0 ? { ...tag, runs: listings.length, points, last_step } : [];
      });
    },

    layers: async (names) => layers.runs.filter(({ name }) => names.includes(name)),

    async layouts(names) {
      /** @type {Loaded<StoredLayouts>} */
      const found = await pieces.load({ runs: names, kind: "layout" });
      return mergeLayouts(found.flatMap(({ stored }) => stored.points.series));
    },

    // It can hold secrets, so an export has none.
    console: async () => null,

    ...scalarAnswers(pieces),

    async histograms(query) {
      const { kind, range, steps, bins, values } = query;

      const [found] = await loadHistograms(pieces, query);
      const points = found ? within(histogramsOf(found.stored, kind), range) : [];
      const picked = thin(points, steps, isBad);
      if (!bins) {
        return picked;
      }

      const edges = equalEdges(values ?? finiteRange(points), bins);
      return picked.map((point) => ("error" in point ? point : rebin(point, edges)));
    },

    ...mediaAnswers(pieces, readElement),

    nonfinite: (query) => loadSpans(pieces, query),

    reduction: (choice) => describeReduction(pieces.find(choice)),

    subscribe: (handlers) => handlers.onUpdate(allRuns.map(({ name }) => name)),
  };
}
