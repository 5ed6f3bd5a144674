// Asks for the points of a chart's lines, about a bucket for each pixel, on any x axis.

import { groupBy } from "../../model/lists.js";
import { extentOf } from "../../model/numbers.js";
import { countLeftOut, toBuckets } from "../../model/traces.js";
import { placeBuckets, refine, stepsOver, toMapping, valueAt } from "../../model/xtag.js";

/** @import { Api } from "../../api/client.js" */
/** @import { CurveQuery } from "../../api/scalars.js" */
/** @import { Range, XAxis } from "../../api/types.js" */
/** @import { Line, ShownRun } from "../../model/board.js" */
/** @import { Entry } from "../../model/runs.js" */
/** @import { Curve, Grid } from "../../model/traces.js" */
/** @import { Mapping } from "../../model/xtag.js" */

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
 * @property {number} points Of the other trials, beyond its steps.
 */

/** @typedef {{api: Api, signal: AbortSignal}} Source */

/** On a log axis, this share of the buckets at the left end is asked for again, finer. */
const LEFT_SHARE = 1 / 16;

/** Each round of asking again is many times finer than the last. */
const MAX_ROUNDS = 5;

/**
 * @param {Source} source
 * @param {CurveQuery & {buckets: number}} query
 * @param {number} rounds How often the left end may be asked for again.
 * @returns {Promise<(Curve & {width: number})[]>}
 */
async function loadCurves(source, query, rounds) {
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
  if (rounds === 0 || !coarse) {
    return curves;
  }

  /** @type {Range} */
  const left = [range?.[0] ?? 0, cut - width / 2 ** 20];
  const finer = await loadCurves(source, { ...query, range: left }, rounds - 1);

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
async function loadPlain(source, lines, { x, log, range, buckets, smooth }) {
  /** @type {(some: Line[], more: Partial<CurveQuery>) => ReturnType<typeof loadCurves>} */
  const load = async (some, more) => {
    const lists = [...groupBy(some, (line) => line.tag)].map(([tag, same]) => {
      const query = { runs: foldersOf(same), tag, x, range, buckets, ...more };
      return loadCurves(source, query, log ? MAX_ROUNDS : 0);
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

/**
 * The tag's mapping in each folder that has logged it, which is null where it does not rise.
 *
 * @param {Source} source
 * @param {ShownRun[]} runs
 * @param {Pick<Question, "xtag" | "log" | "buckets">} question
 */
export async function loadMappings(source, runs, { xtag, log, buckets }) {
  const query = { runs: runs.flatMap((run) => run.folders), tag: xtag, buckets };
  const curves = await loadCurves(source, query, log ? MAX_ROUNDS : 0);
  return new Map(curves.map((curve) => [curve.folder, toMapping(curve.buckets)]));
}

/** @typedef {Map<string, Mapping | null>} Mappings By folder. */

/**
 * The steps in which some folders pass through a range of the tag. Their mappings are refined
 * there, until that narrows the steps no further.
 *
 * @param {Source} source
 * @param {string[]} folders
 * @param {Mappings} mappings
 * @param {Pick<Question, "xtag" | "log" | "buckets"> & {range: Range}} question
 */
export async function narrow(source, folders, mappings, { xtag, log, range, buckets }) {
  const cover = () =>
    extentOf(
      folders.flatMap((folder) => {
        const mapping = mappings.get(folder);
        return mapping ? stepsOver(mapping, range) : [];
      }),
    ) ?? undefined;

  let steps = cover();
  for (let round = 0; steps && round < MAX_ROUNDS; round++) {
    const query = { runs: folders, tag: xtag, range: steps, buckets };
    for (const curve of await loadCurves(source, query, log ? MAX_ROUNDS : 0)) {
      const mapping = mappings.get(curve.folder);
      mappings.set(curve.folder, mapping ? refine(mapping, curve.buckets) : null);
    }

    const asked = steps[1] - steps[0];
    steps = cover();
    if (steps && steps[1] - steps[0] >= asked / 2) {
      break;
    }
  }
  return steps;
}

/**
 * Runs may pass through a zoom at very different steps, so each is then asked about on its own.
 *
 * @param {Source} source
 * @param {Line[]} lines
 * @param {Mappings} mappings
 * @param {Question} question
 */
async function loadOverSteps(source, lines, mappings, question) {
  const { range } = question;
  const lists = range ? [...groupBy(lines, ({ run }) => run.name).values()] : [lines];

  const parts = await Promise.all(
    lists.map(async (own) => {
      const { folders } = own[0].run;
      const steps = range && (await narrow(source, folders, mappings, { ...question, range }));
      return loadPlain(source, own, { ...question, range: steps });
    }),
  );
  return {
    curves: parts.flatMap((part) => part.curves),
    segments: parts.flatMap((part) => part.segments),
  };
}

/**
 * Superseded points go by what the tag was then, so by the one superseded segment of it that has
 * their steps.
 *
 * @param {Curve} segment
 * @param {Curve[]} candidates
 */
function placeSegment(segment, candidates) {
  const placings = candidates
    .flatMap(({ buckets }) => toMapping(buckets) ?? [])
    .map((mapping) => placeBuckets(segment.buckets, mapping))
    .filter((buckets) => buckets.length > 0);
  return placings.length === 1 ? [{ ...segment, buckets: placings[0] }] : [];
}

/**
 * @param {Source} source
 * @param {Line[]} lines
 * @param {Question} question
 * @returns {Promise<Loaded>}
 */
async function loadOverTag(source, lines, question) {
  const { xtag, log, buckets } = question;
  const runs = [...new Map(lines.map(({ run }) => [run.name, run])).values()];
  const resumed = runs.flatMap((run) => (run.restarts.length > 0 ? run.folders : []));
  const [mappings, formerly] = await Promise.all([
    loadMappings(source, runs, question),
    loadCurves(source, { runs: resumed, tag: xtag, buckets, superseded: true }, 0),
  ]);

  if (![...mappings.values()].some(Boolean)) {
    const misfits = { xtag, lacking: 0, falling: mappings.size, points: 0 };
    return { ...(await loadPlain(source, lines, question)), misfits };
  }

  const overSteps = await loadOverSteps(source, lines, mappings, question);
  const byFolder = groupBy(overSteps.curves, ({ folder }) => folder);
  const misfits = { xtag, lacking: 0, falling: 0, points: 0 };
  const [curves, segments] = /** @type {Curve[][]} */ ([[], []]);

  const trials = runs.flatMap((run) => /** @type {Entry[]} */ (run.members ?? [run]));
  for (const { folders, restarts } of trials) {
    const logged = folders.filter((folder) => mappings.has(folder));
    const own = folders.flatMap((folder) => byFolder.get(folder) ?? []);
    let unplaced = false;

    for (const curve of own) {
      // Keras's validation has no counters of its own, and goes by those of its training.
      const mapping = mappings.get(mappings.has(curve.folder) ? curve.folder : logged[0]);
      unplaced ||= !mapping;
      if (mapping) {
        const placed = placeBuckets(curve.buckets, mapping);
        const places = restarts.flatMap(({ step }) => valueAt(mapping, step)?.value ?? []);
        curves.push({ ...curve, buckets: placed, restarts: places });
        misfits.points += countLeftOut(curve.buckets, placed);
      }
    }
    misfits[logged.length > 0 ? "falling" : "lacking"] += Number(unplaced);

    const inTrial = (/** @type {Curve} */ { folder }) => folders.includes(folder);
    for (const segment of unplaced ? [] : overSteps.segments.filter(inTrial)) {
      segments.push(...placeSegment(segment, formerly.filter(inTrial)));
    }
  }
  return { xMode: "tag", curves, segments, grid: { count: buckets, width: null, log }, misfits };
}

/**
 * If the tag asked for rises in none of the runs, the lines stay over steps.
 *
 * @param {Source} source
 * @param {Line[]} lines
 * @param {Question} question
 */
export function loadLines(source, lines, question) {
  return (question.xtag ? loadOverTag : loadPlain)(source, lines, question);
}
