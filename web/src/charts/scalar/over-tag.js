// Asks for a chart's lines and for a rising tag over the same steps, and joins them.

import { groupBy } from "../../model/lists.js";
import { extentOf } from "../../model/numbers.js";
import { countLeftOut } from "../../model/traces.js";
import { countAlike, placeBuckets, refine, stepsOver } from "../../model/xtag.js";
import { toMapping, valueAt } from "../../model/xtag.js";
import { foldersOf, loadCurves, loadLines, MAX_ROUNDS } from "./load.js";

/** @import { Range, Summary } from "../../api/types.js" */
/** @import { Line, ShownRun } from "../../model/board.js" */
/** @import { Entry } from "../../model/runs.js" */
/** @import { Curve } from "../../model/traces.js" */
/** @import { Mapping } from "../../model/xtag.js" */
/** @import { Loaded, Question, Source } from "./load.js" */

/**
 * The tag's mapping in each folder that has logged it, which is null where it does not rise.
 *
 * @param {Source} source
 * @param {ShownRun[]} runs
 * @param {Pick<Question, "xtag" | "log" | "buckets">} question
 */
export async function loadMappings(source, runs, { xtag, log, buckets }) {
  const query = { runs: runs.flatMap((run) => run.folders), tag: xtag, buckets };
  const curves = await loadCurves(source, query, log);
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
    for (const curve of await loadCurves(source, query, log)) {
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
      return loadLines(source, own, { ...question, range: steps });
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
 * For each series of the lines, the mapping that places it, or else why none does. Keras's
 * validation has no counters of its own, and goes by those of its trial.
 *
 * @param {ShownRun[]} runs
 * @param {Summary[]} series
 * @param {Summary[]} counters Of the tag that is the axis.
 * @param {Mappings} mappings
 */
function pairUp(runs, series, counters, mappings) {
  const byFolder = groupBy(series, ({ run }) => run);
  const counterIn = new Map(counters.map((counter) => [counter.run, counter]));
  const trials = runs.flatMap((run) => /** @type {Entry[]} */ (run.members ?? [run]));

  return trials.flatMap((trial) =>
    trial.folders
      .flatMap((folder) => byFolder.get(folder) ?? [])
      .map((own) => {
        const [counter] = [own.run, ...trial.folders].flatMap((name) => counterIn.get(name) ?? []);

        // A run that is much shorter than the others fits in one bucket, which would hide a fall.
        const rising = counter && counter.last === counter.max && mappings.get(counter.run);
        const mapping = rising && countAlike(own, counter, trial.first_time) ? rising : null;
        const misfit = !counter ? "lacking" : !rising ? "falling" : !mapping && "unlike";
        return { key: keyOf(own.run, own.tag), trial, mapping, misfit };
      }),
  );
}

/** @type {(folder: string, tag: string) => string} */
const keyOf = (folder, tag) => JSON.stringify([folder, tag]);

/**
 * If the tag can place none of the lines, they stay over steps.
 *
 * @param {Source} source
 * @param {Line[]} lines
 * @param {Question} question
 * @returns {Promise<Loaded>}
 */
export async function loadOverTag(source, lines, question) {
  const { api, signal } = source;
  const { xtag, log, buckets } = question;
  const runs = [...new Map(lines.map(({ run }) => [run.name, run])).values()];
  const resumed = runs.flatMap((run) => (run.restarts.length > 0 ? run.folders : []));

  const [mappings, formerly, counters, ...series] = await Promise.all([
    loadMappings(source, runs, question),
    loadCurves(source, { runs: resumed, tag: xtag, buckets, superseded: true }, false),
    api.summaries({ runs: runs.flatMap((run) => run.folders), tag: xtag }, signal),
    ...[...groupBy(lines, ({ tag }) => tag)].map(([tag, same]) =>
      api.summaries({ runs: foldersOf(same), tag }, signal),
    ),
  ]);

  const pair = () => pairUp(runs, series.flat(), counters, mappings);
  const usable = pair().some(({ mapping }) => mapping);
  const overSteps = usable ? await loadOverSteps(source, lines, mappings, question) : null;

  // A zoom has refined the mappings meanwhile.
  const pairs = pair();
  const count = (/** @type {string} */ reason) =>
    new Set(pairs.filter(({ misfit }) => misfit === reason).map(({ trial }) => trial)).size;
  const [lacking, falling, unlike] = ["lacking", "falling", "unlike"].map(count);
  const misfits = { xtag, lacking, falling, unlike, points: 0 };
  if (!overSteps) {
    return { ...(await loadLines(source, lines, question)), misfits };
  }

  const byKey = new Map(pairs.map((one) => [one.key, one]));
  const curves = overSteps.curves.flatMap((curve) => {
    const { mapping, trial } = byKey.get(keyOf(curve.folder, curve.tag)) ?? {};
    if (!mapping || !trial) {
      return [];
    }
    const placed = placeBuckets(curve.buckets, mapping);
    const restarts = trial.restarts.flatMap(({ step }) => valueAt(mapping, step)?.value ?? []);
    misfits.points += countLeftOut(curve.buckets, placed);
    return { ...curve, buckets: placed, restarts };
  });

  const segments = overSteps.segments.flatMap((segment) => {
    const { mapping, trial } = byKey.get(keyOf(segment.folder, segment.tag)) ?? {};
    const own = formerly.filter(({ folder }) => mapping && trial?.folders.includes(folder));
    return placeSegment(segment, own);
  });
  return { xMode: "tag", curves, segments, grid: { count: buckets, width: null, log }, misfits };
}
