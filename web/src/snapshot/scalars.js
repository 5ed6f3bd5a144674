// Answers the questions about scalars from an exported file.

import { EARLIEST } from "../api/request.js";
import { fillBuckets, fitWidth } from "./buckets.js";
import { scalarsCsv } from "./csv.js";
import { extremes, inRange, neighbours, smoothed, toStretches, valueOf } from "./curves.js";

/** @import { PointQuery } from "../api/request.js" */
/** @import { scalarQuestions } from "../api/scalars.js" */
/** @import { Loaded, Pieces } from "./api.js" */
/** @import { StoredScalars, StoredSeries } from "./types.js" */

/**
 * @param {Pieces} pieces
 * @param {PointQuery} query
 */
export async function loadStretches(pieces, { runs, tag, x = "step", range, superseded }) {
  /** @type {Loaded<StoredScalars>} */
  const found = await pieces.load({ runs, tag, kind: "scalar" });

  return found.flatMap(({ stored, ...listing }) => {
    const axis = { x, range: range ?? [EARLIEST[x], Infinity], runStart: Number(stored.run_start) };
    const curves = (superseded ? stored.superseded : stored.points)?.series ?? [];

    return curves.map((curve) => {
      const stretches = toStretches(curve);
      return { ...listing, curve, stretches, axis, superseded, ...inRange(stretches, axis) };
    });
  });
}

/**
 * @param {Pieces} pieces
 * @returns {typeof scalarQuestions}
 */
export function scalarAnswers(pieces) {
  return {
    async summaries(query) {
      /** @type {Loaded<StoredSeries>} */
      const found = await pieces.load(query);
      const whole = found.flatMap(({ kind, stored }) =>
        stored.summary.series.filter((summary) => summary.kind === kind),
      );
      if (!query.range) {
        return whole;
      }

      // Of a range, the page reads only the last point and the extremes.
      const curves = await loadStretches(pieces, query);
      return whole.map((summary) => {
        const curve = curves.find(({ run, tag }) => run === summary.run && tag === summary.tag);
        const i = curve?.indexes.at(-1);
        return curve && i !== undefined
          ? {
              ...summary,
              ...extremes(curve.stretches, curve.indexes, curve.axis.range[1]),
              last: valueOf(curve.stretches, i),
              last_step: curve.stretches.last_step[i],
            }
          : { ...summary, last: null, last_step: null };
      });
    },

    async scalars(query) {
      const curves = await loadStretches(pieces, query);
      const width = fitWidth(curves, query.x ?? "step", query.buckets);

      return curves.map((curve) => {
        const smooth = query.smooth ? smoothed(curve.stretches, query.smooth) : undefined;
        const buckets = fillBuckets(curve, width, smooth);
        const outside = query.neighbours && neighbours(curve.stretches, curve.axis, smooth);
        return { run: curve.run, tag: curve.tag, width, buckets, ...outside };
      });
    },

    async lastValues(query) {
      const values = (await loadStretches(pieces, query)).flatMap(({ curve, indexes }) =>
        "points" in curve ? indexes.map((i) => curve.points.value[i]) : [],
      );
      return values.slice(-query.last);
    },

    async scalarsCsv(...queries) {
      const curves = await Promise.all(queries.map((query) => loadStretches(pieces, query)));
      const text = scalarsCsv(curves.flat(), queries[0]?.smooth ?? 0);
      return new Blob([text], { type: "text/csv" });
    },
  };
}
