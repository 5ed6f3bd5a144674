// Asks for the points of a chart's lines, about a bucket for each pixel, over steps or time.

import { groupBy } from "../../model/lists.js";
import { toBuckets } from "../../model/traces.js";

/** @import { Api } from "../../api/client.js" */
/** @import { CurveQuery } from "../../api/scalars.js" */
/** @import { Range, XAxis } from "../../api/types.js" */
/** @import { Line } from "../../model/board.js" */
/** @import { Curve, Grid } from "../../model/traces.js" */

/**
 * @typedef {object} Question
 * @property {XAxis} x
 * @property {string} xtag It stands in for the steps, unless it is "".
 * @property {boolean} log Of the x axis.
 * @property {Range} [range]
 * @property {number} buckets
 * @property {number} smooth
 */

/**
 * @typedef {object} Loaded
 * @property {XAxis | "tag"} xMode
 * @property {Curve[]} curves
 * @property {Curve[]} segments The superseded ones.
 * @property {Grid} grid
 * @property {Misfits} [misfits] If a tag was asked for as the axis.
 */

/**
 * @typedef {object} Misfits
 * @property {string} xtag
 * @property {number} lacking How many trials have not logged it.
 * @property {number} falling In how many it does not rise.
 * @property {number} unlike In how many a line counts its steps differently.
 * @property {number} points Of the other lines, beyond its steps.
 */

/** @typedef {{api: Api, signal: AbortSignal}} Source */

/** On a log axis, this share of the buckets at the left end is asked for again, finer. */
const LEFT_SHARE = 1 / 16;

/** Each round of asking again is many times finer than the last. */
export const MAX_ROUNDS = 5;

/**
 * @param {Source} source
 * @param {CurveQuery & {buckets: number}} query
 * @param {boolean} log Whether the x axis is.
 * @param {number} [rounds] How often the left end may be asked for again.
 * @returns {Promise<(Curve & {width: number})[]>}
 */
export async function loadCurves(source, query, log, rounds = MAX_ROUNDS) {
  const { x = "step", range, buckets } = query;
  const neighbours = range && true;
  const series = await source.api.scalars({ ...query, neighbours }, source.signal);

  // Writers that keep no clock give a wall time of 0, which is on neither time axis.
  const earliest = { step: -Infinity, relative: 0, time: 1 }[x];
  const curves = series.map((one) => ({
    folder: one.run,
    tag: one.tag,
    width: one.width,
    buckets: toBuckets(one, x).filter(({ span }) => span[1] >= earliest),
  }));

  const width = widest(curves);
  const cut = width * Math.ceil(buckets * LEFT_SHARE);
  const coarse = curves.some((curve) =>
    curve.buckets.some(({ span, steps }) => span[0] < cut && span[1] > 0 && steps[0] < steps[1]),
  );
  if (!log || rounds === 0 || !coarse) {
    return curves;
  }

  /** @type {Range} */
  const left = [range?.[0] ?? 0, cut - width / 2 ** 20];
  const finer = await loadCurves(source, { ...query, range: left }, log, rounds - 1);

  // A folder has several curves if they are segments, and a live run may have changed meanwhile.
  return curves.map((curve, i) => {
    const own = finer[i]?.folder === curve.folder ? finer[i].buckets : null;
    const before = own?.filter((bucket) => bucket.x < cut);
    const after = curve.buckets.filter((bucket) => bucket.x >= cut);
    return before ? { ...curve, buckets: [...before, ...after] } : curve;
  });
}

/** @param {{width: number}[]} curves Batches have grids of their own, which nest in the widest. */
function widest(curves) {
  return curves.reduce((most, { width }) => Math.max(most, width), 0);
}

/** @param {Line[]} lines */
export function foldersOf(lines) {
  return [...new Set(lines.flatMap((line) => line.folders))];
}

/** @param {Line} line */
export function isResumed({ run }) {
  return run.restarts.length > 0;
}

/**
 * @param {Source} source
 * @param {Line[]} lines
 * @param {Question} question
 * @returns {Promise<Loaded>}
 */
export async function loadLines(source, lines, { x, log, range, buckets, smooth }) {
  /** @type {(some: Line[], more: Partial<CurveQuery>) => ReturnType<typeof loadCurves>} */
  const load = async (some, more) => {
    const lists = [...groupBy(some, (line) => line.tag)].map(([tag, same]) => {
      const query = { runs: foldersOf(same), tag, x, range, buckets, ...more };
      return loadCurves(source, query, log);
    });
    return (await Promise.all(lists)).flat();
  };

  const [curves, segments] = await Promise.all([
    load(lines, { smooth }),
    load(lines.filter(isResumed), { superseded: true }),
  ]);
  const grid = { count: buckets, width: log ? null : widest(curves), log };
  return { xMode: x, curves, segments, grid };
}
