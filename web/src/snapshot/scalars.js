// Answers the questions about scalars from an exported file.

import { fillBuckets, fitWidth } from "./buckets.js";
import { scalarsCsv } from "./csv.js";
import { inRange, smoothed, toStretches } from "./curves.js";

/** @import { PointQuery } from "../api/request.js" */
/** @import { scalarQuestions } from "../api/scalars.js" */
/** @import { Loaded, Pieces } from "./api.js" */
/** @import { StoredScalars, StoredSeries } from "./types.js" */

/** Writers that keep no clock give a wall time of 0, which would stretch a time axis to 1970. */
const EARLIEST = { step: -Infinity, relative: 0, time: 1 };

/**
 * @param {Pieces} pieces
 * @param {PointQuery & {superseded?: true}} query
 */
export async function loadCurves(pieces, { runs, tag, x = "step", range, superseded }) {
  /** @type {Loaded<StoredScalars>} */
  const found = await pieces.load({ runs, tag, kind: "scalar" });

  return found.flatMap(({ stored, ...listing }) => {
    const axis = { x, range: range ?? [EARLIEST[x], Infinity], runStart: Number(stored.run_start) };
    const curves = (superseded ? stored.superseded : stored.points)?.series ?? [];

    return curves.map((curve) => {
      const stretches = toStretches(curve);
      return { ...listing, curve, stretches, ...inRange(stretches, axis) };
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
      return found.flatMap(({ kind, stored }) =>
        stored.summary.series.filter((summary) => summary.kind === kind),
      );
    },

    async scalars(query) {
      const curves = await loadCurves(pieces, query);
      const width = fitWidth(curves, query.x ?? "step", query.buckets);

      return curves.map((curve) => {
        const smooth = query.smooth ? smoothed(curve.stretches, query.smooth) : undefined;
        const buckets = fillBuckets(curve, width, smooth);
        return { run: curve.run, tag: curve.tag, width, buckets };
      });
    },

    async scalarsCsv(query) {
      const text = scalarsCsv(await loadCurves(pieces, query), query.smooth);
      return new Blob([text], { type: "text/csv" });
    },
  };
}
