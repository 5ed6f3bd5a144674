// Asks for the points of a chart's lines, about a bucket for each pixel, over steps or time.

import { EARLIEST } from "../../api/request.js";
import { groupBy } from "../../model/lists.js";
import { seriesOfPart, trialsOf } from "../../model/runs.js";
import { cutAt, delaysOf, firstStepOf, takeovers } from "../../model/takeover.js";
import { toBuckets } from "../../model/traces.js";

/** @import { Api } from "../../api/client.js" */
/** @import { CurveQuery } from "../../api/scalars.js" */
/** @import { Range, XAxis } from "../../api/types.js" */
/** @import { Line } from "../../model/board.js" */
/** @import { Curve, Grid } from "../../model/traces.js" */
/** @import { Misfit } from "../../model/xtag.js" */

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
 * How many trials a tag cannot place for each reason, and how many `points` of the others lie
 * beyond its steps.
 *
 * @typedef {Record<Misfit, number> & {xtag: string, points: number}} Misfits
 */

/**
 * @typedef {object} Source
 * @property {Api} api
 * @property {AbortSignal} signal
 * @property {{key?: string, curves?: Curve[]}} [kept] Where a chart keeps its superseded segments.
 */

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

  const curves = series.map((one) => ({
    folder: one.run,
    tag: one.tag,
    restarted: query.superseded,
    width: one.width,
    buckets: toBuckets(one, x).filter(({ span }) => span[1] >= EARLIEST[x]),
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

/**
 * @template {Curve} T
 * @param {T[]} curves Of one tag.
 */
export function byFolder(curves) {
  return new Map(curves.map((curve) => [curve.folder, curve]));
}

/** @param {Line} line */
export function hasRestarts({ run }) {
  return run.restarts.length > 0;
}

/**
 * A query for each tag. On the relative axis, a folder that resumes another has one of its own,
 * and its points belong `delay` further along than the server says.
 *
 * @template {Omit<CurveQuery, "runs">} T
 * @param {Line[]} lines
 * @param {T} shared
 */
export function queriesOf(lines, shared) {
  const { x, range } = shared;

  return [...groupBy(lines, (line) => line.tag)].flatMap(([tag, same]) => {
    const delays = delaysOf(x === "relative" ? same : []);
    const lists = groupBy(foldersOf(same), (folder) => delays.get(folder) ?? 0);

    return [...lists].map(([delay, runs]) => ({
      ...shared,
      runs,
      tag,
      optional: lists.size > 1,
      range: range && shift(range, -delay),
      delay,
    }));
  });
}

/** @type {(range: Range, by: number) => Range} */
const shift = ([from, to], by) => [from + by, to + by];

/**
 * A run that ended before a zoom, or began after it, comes with one point. It gets the next one
 * too, as a group's mean needs to know how often it logged.
 *
 * @template {Curve} T
 * @param {Source} source
 * @param {CurveQuery & {buckets: number}} query
 * @param {T[]} curves
 */
async function withIntervals(source, query, curves) {
  const runs = curves.filter(({ buckets }) => buckets.length === 1).map(({ folder }) => folder);
  const whole = byFolder(await loadCurves(source, { ...query, runs, range: undefined }, false));

  return curves.map((curve) => {
    const [all, [lone]] = [whole.get(curve.folder)?.buckets ?? [], curve.buckets];
    const before = all.filter(({ span }) => span[1] < lone.span[0]).slice(-1);
    const after = all.filter(({ span }) => span[0] > lone.span[1]).slice(0, 1);
    return { ...curve, buckets: [...before, ...curve.buckets, ...after] };
  });
}

/**
 * Cuts off what a later folder of the same trial has taken over.
 *
 * @param {Curve[]} loaded
 * @param {Line[]} lines
 */
function cutTails(loaded, lines) {
  const byTag = groupBy(loaded, ({ tag }) => tag);
  const ends = lines.flatMap(({ run, tag, part }) => {
    const own = byFolder(byTag.get(tag) ?? []);
    return trialsOf([run]).flatMap((trial) =>
      takeovers(seriesOfPart(own, trial, part), firstStepOf),
    );
  });

  const cuts = [
    ...new Map(ends.map(({ series, until }) => [series, cutAt(series.buckets, until)])),
  ];
  return {
    curves: cuts.map(([curve, { standing }]) => ({ ...curve, buckets: standing })),
    tails: cuts.flatMap(([curve, { superseded }]) =>
      superseded.length > 0 ? { ...curve, buckets: superseded } : [],
    ),
  };
}

/**
 * @param {Source} source
 * @param {Line[]} lines
 * @param {Question} question
 * @returns {Promise<Loaded>}
 */
export async function loadLines(source, lines, { x, log, range, buckets, smooth }) {
  const grouped = lines.some(({ run }) => run.members);

  /** @type {(some: Line[], more: Pick<CurveQuery, "smooth" | "superseded">) => ReturnType<typeof loadCurves>} */
  const load = async (some, more) => {
    const lists = queriesOf(some, { x, range, buckets, ...more }).map(async (query) => {
      const found = await loadCurves(source, query, log);
      const curves = grouped && range ? await withIntervals(source, query, found) : found;
      const { delay } = query;

      return curves.map((curve) => ({
        ...curve,
        buckets: curve.buckets.map((b) => ({ ...b, x: b.x + delay, span: shift(b.span, delay) })),
      }));
    });
    return (await Promise.all(lists)).flat();
  };

  /** New points supersede nothing while the series only grow longer. */
  async function loadSuperseded() {
    const { kept = {} } = source;
    const restarted = lines.filter(hasRestarts);
    const versions = restarted.map(({ listed }) => listed);
    const queries = queriesOf(restarted, { x, range, buckets });
    const key = JSON.stringify([queries, log, grouped, versions]);

    const known = kept.key === key && versions.every(Boolean) && kept.curves;
    const curves = known || (await load(restarted, { superseded: true }));
    Object.assign(kept, { key, curves });
    return curves;
  }

  const [loaded, segments] = await Promise.all([load(lines, { smooth }), loadSuperseded()]);
  const { curves, tails } = cutTails(loaded, lines);
  const grid = { count: buckets, width: log ? null : widest(loaded), log };
  return {
    xMode: x,
    curves,
    segments: [...segments, ...tails],
    grid,
  };
}
