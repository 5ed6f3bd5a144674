// Makes each whole epoch's figures exact, by asking again for the buckets that lie across its ends.

import { toBuckets } from "../../model/traces.js";
import { epochsOf } from "../../model/xtag.js";

/** @import { Range } from "../../api/types.js" */
/** @import { Bucket, Curve } from "../../model/traces.js" */
/** @import { Mapping } from "../../model/xtag.js" */
/** @import { Source } from "./load.js" */

/** For one tag in runs of one length. With more epochs than this allows, they stay estimates. */
const MAX_REQUESTS = 64;

/** @param {Bucket[]} buckets */
const pointsIn = (buckets) => buckets.reduce((sum, { count }) => sum + count, 0);

/**
 * @param {Source} source
 * @param {Curve[]} curves Of one tag, over steps.
 * @param {(curve: Curve) => Mapping | null | undefined} mappingOf
 * @param {number} smooth
 * @returns {Promise<Curve[]>}
 */
export async function splitAtEpochs({ api, signal }, curves, mappingOf, smooth) {
  /** @type {Map<Bucket, Range[]>} */
  const cuts = new Map();

  /** @type {Map<string, {runs: string[], tag: string, range: Range}>} Seeds share their ranges. */
  const queries = new Map();

  for (const curve of curves) {
    const mapping = mappingOf(curve);
    for (const bucket of curve.buckets) {
      const ranges = mapping?.holds ? epochsOf(mapping, bucket.steps) : [];
      for (const range of ranges.length > 1 ? ranges : []) {
        const query = queries.get(range.join()) ?? { runs: [], tag: curve.tag, range };
        queries.set(range.join(), { ...query, runs: [...query.runs, curve.folder] });
        cuts.set(bucket, ranges);
      }
      if (queries.size > MAX_REQUESTS) {
        return curves;
      }
    }
  }

  const asked = [...queries].map(async ([key, query]) => {
    const found = await api.scalars({ ...query, buckets: 1, smooth }, signal);
    return /** @type {const} */ ([key, found]);
  });
  const answers = new Map(await Promise.all(asked));

  return curves.map((curve) => ({
    ...curve,
    buckets: curve.buckets.flatMap((bucket) => {
      const pieces = (cuts.get(bucket) ?? [])
        .flatMap(
          (range) => answers.get(range.join())?.find(({ run }) => run === curve.folder) ?? [],
        )
        .flatMap((series) => toBuckets(series, "step"));

      // An export may have merged the points, and then gives them on both sides.
      return pointsIn(pieces) === bucket.count ? pieces : bucket;
    }),
  }));
}
