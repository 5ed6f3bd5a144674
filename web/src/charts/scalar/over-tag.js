// Asks for a chart's lines and for a rising tag over the same steps, and joins them.

import { groupBy } from "../../model/lists.js";
import { seriesOfPart, trialsOf } from "../../model/runs.js";
import { countLeftOut } from "../../model/traces.js";
import { countMisfits, placeBuckets, stepsOver, toMapping, valueAt } from "../../model/xtag.js";
import { counterFor, loadCounters, narrow, scaleOf } from "./counters.js";
import { splitAtEpochs } from "./epochs.js";
import { foldersOf, hasRestarts, loadCurves, loadLines } from "./load.js";

/** @import { Range } from "../../api/types.js" */
/** @import { Line } from "../../model/board.js" */
/** @import { Entry } from "../../model/runs.js" */
/** @import { Curve } from "../../model/traces.js" */
/** @import { Counter, CounterQuestion } from "./counters.js" */
/** @import { Loaded, Question, Source } from "./load.js" */

/** Beyond this many, runs are no longer asked about each for its own steps. */
const MAX_PARTS = 32;

/** @param {Line[]} lines */
function trialsOn(lines) {
  return trialsOf([...new Map(lines.map(({ run }) => [run.name, run])).values()]);
}

/**
 * Finds out what a tag can place of some lines. `pairUp` gives each of their series with its
 * counter, or else why it has none. A zoom may yet show that a counter falls.
 *
 * @param {Source} source
 * @param {Line[]} lines
 * @param {CounterQuestion} question
 */
export async function planOverTag(source, lines, question) {
  const [counters, ...logged] = await Promise.all([
    loadCounters(source, trialsOn(lines), question),
    ...[...groupBy(lines, ({ tag }) => tag)].map(async ([tag, same]) => {
      const found = await source.api.summaries({ runs: foldersOf(same), tag }, source.signal);
      return { same, byRun: new Map(found.map((summary) => [summary.run, summary])) };
    }),
  ]);

  const pairUp = () =>
    logged.flatMap(({ same, byRun }) =>
      same.flatMap(({ run, tag, part }) =>
        trialsOf([run]).flatMap((trial) =>
          seriesOfPart(byRun, trial, part).map((own, _, all) => ({
            ...counterFor(counters, trial, part, all[all.length - 1]),
            folder: own.run,
            tag,
            trial,
          })),
        ),
      ),
    );
  return { counters, pairUp, usable: pairUp().some(({ counter }) => counter) };
}

/**
 * Parts the lines by the steps that their trials need: runs differ in length, and may pass through
 * a zoom at very different steps. Trials in which the tag does not rise are left out.
 *
 * @param {Source} source
 * @param {Line[]} lines
 * @param {Map<string, Counter[]>} counters
 * @param {CounterQuestion & {range: Range | undefined}} question
 * @returns {Promise<{lines: Line[], folders: string[], steps?: Range}[]>}
 */
export function partBySteps(source, lines, counters, { range, ...question }) {
  const own = (/** @type {Entry} */ { name }) => counters.get(name) ?? [];
  const trials = trialsOn(lines).filter((trial) => own(trial).some(({ mapping }) => mapping));

  const byScale = groupBy(trials, (trial) => scaleOf(own(trial)[0].end));
  const byZoom = groupBy(trials, (trial) =>
    String(own(trial).map(({ mapping }) => range && mapping && stepsOver(mapping, range))),
  );
  const lists = range && byZoom.size <= MAX_PARTS ? byZoom : byScale;

  const parts = [...lists.values()].map(async (alike) => {
    const folders = new Set(alike.flatMap((trial) => trial.folders));
    return {
      lines: lines
        .map((line) => ({ ...line, folders: line.folders.filter((one) => folders.has(one)) }))
        .filter((line) => line.folders.length > 0),
      folders: [...folders],
      steps: range && (await narrow(source, alike.flatMap(own), { ...question, range })),
    };
  });
  return Promise.all(parts);
}

/**
 * Superseded points go by what the tag was then, so by the one former curve of it that has their
 * steps.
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

/** @param {{folder: string, tag: string}} series */
const seriesKey = ({ folder, tag }) => JSON.stringify([folder, tag]);

/**
 * If the tag can place none of the lines, they stay over steps.
 *
 * @param {Source} source
 * @param {Line[]} lines
 * @param {Question} question
 * @returns {Promise<Loaded>}
 */
export async function loadOverTag(source, lines, question) {
  const { xtag, log, range, buckets } = question;
  const runs = [...new Set(lines.filter(hasRestarts).flatMap(({ run }) => run.folders))];

  const [{ counters, pairUp, usable }, formerly] = await Promise.all([
    planOverTag(source, lines, question),
    loadCurves(source, { runs, tag: xtag, optional: true, buckets, superseded: true }, false),
  ]);
  const parts = usable ? await partBySteps(source, lines, counters, { ...question, range }) : [];

  const pairs = pairUp();
  const misfits = { xtag, ...countMisfits(pairs), points: 0 };
  if (!usable) {
    return { ...(await loadLines(source, lines, question)), misfits };
  }

  const byKey = new Map(pairs.map((pair) => [seriesKey(pair), pair]));
  const mappingOf = (/** @type {Curve} */ curve) => byKey.get(seriesKey(curve))?.counter?.mapping;

  /** @param {(typeof parts)[number]} part */
  async function loadPart({ lines: own, steps }) {
    const { curves, segments } = await loadLines(source, own, { ...question, range: steps });
    const lists = [...groupBy(curves, ({ tag }) => tag).values()].map((same) =>
      splitAtEpochs(source, same, mappingOf, question.smooth),
    );
    return { curves: (await Promise.all(lists)).flat(), segments };
  }
  const overSteps = await Promise.all(parts.map(loadPart));

  /** @param {Curve} curve */
  function placeCurve(curve) {
    const [mapping, trial] = [mappingOf(curve), byKey.get(seriesKey(curve))?.trial];
    if (!mapping || !trial) {
      return [];
    }
    const placed = placeBuckets(curve.buckets, mapping);
    const restarts = trial.restarts.flatMap(({ step }) => valueAt(mapping, step)?.value ?? []);
    misfits.points += countLeftOut(curve.buckets, placed);
    return { ...curve, buckets: placed, restarts };
  }

  /** @param {Curve} segment */
  function candidatesFor(segment) {
    const { counter, trial } = byKey.get(seriesKey(segment)) ?? {};
    return segment.restarted
      ? formerly.filter(({ folder }) => counter && trial?.folders.includes(folder))
      : (counter?.curves ?? []).flatMap(({ series }) =>
          series.folder === segment.folder ? series : [],
        );
  }

  return {
    xMode: "tag",
    curves: overSteps.flatMap((part) => part.curves).flatMap(placeCurve),
    segments: overSteps
      .flatMap((part) => part.segments)
      .flatMap((segment) => placeSegment(segment, candidatesFor(segment))),
    grid: { count: buckets, width: null, log },
    misfits,
  };
}
