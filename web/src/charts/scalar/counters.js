// Asks for the tag that stands in for the steps, such as tokens, for the charts and the ranking.

import { groupBy } from "../../model/lists.js";
import { extentOf } from "../../model/numbers.js";
import { partsOf, seriesOfPart } from "../../model/runs.js";
import { cutAt, firstStepOf, takeovers } from "../../model/takeover.js";
import { countAlike, refine, stepsOver, toMapping } from "../../model/xtag.js";
import { byFolder, loadCurves, MAX_ROUNDS } from "./load.js";

/** @import { Range, Summary } from "../../api/types.js" */
/** @import { Entry } from "../../model/runs.js" */
/** @import { Curve } from "../../model/traces.js" */
/** @import { Mapping, Misfit } from "../../model/xtag.js" */
/** @import { Question, Source } from "./load.js" */

/**
 * The tag, as one part of a trial has logged it.
 *
 * @typedef {object} Counter
 * @property {string} part
 * @property {{series: Curve, until: number}[]} curves One for each folder, oldest first.
 * @property {Summary} end Of the newest.
 * @property {Mapping | null} mapping Null if it does not rise.
 */

/** @typedef {Pick<Question, "xtag" | "log" | "buckets">} CounterQuestion */

/**
 * The series of one reply share a grid of steps, which suits the longest. On a tag's axis a short
 * run may be as wide as that, so only runs whose lengths have the same scale are asked together.
 *
 * @param {Summary | undefined} series
 */
export function scaleOf(series) {
  return Math.ceil(Math.log2(Math.abs(series?.last_step ?? 0) + 1));
}

/**
 * @param {Counter["curves"]} curves
 * @param {Map<string, Curve>} loaded By folder.
 */
function standing(curves, loaded) {
  return curves.flatMap(
    ({ series, until }) => cutAt(loaded.get(series.folder)?.buckets ?? [], until).standing,
  );
}

/**
 * @param {Source} source
 * @param {Entry[]} trials
 * @param {CounterQuestion} question
 * @returns {Promise<Map<string, Counter[]>>} By the name of each trial.
 */
export async function loadCounters(source, trials, { xtag, log, buckets }) {
  const runs = trials.flatMap(({ folders }) => folders);
  const summaries = await source.api.summaries({ runs, tag: xtag, optional: true }, source.signal);
  const lists = [...groupBy(summaries, scaleOf).values()].map((alike) =>
    loadCurves(source, { runs: alike.map(({ run }) => run), tag: xtag, buckets }, log),
  );
  const loaded = byFolder((await Promise.all(lists)).flat());
  const ends = new Map(summaries.map((summary) => [summary.run, summary]));

  /** @param {Entry} trial */
  const countersOf = (trial) =>
    partsOf(trial).flatMap(({ name: part }) => {
      const curves = takeovers(seriesOfPart(loaded, trial, part), firstStepOf);
      const end = seriesOfPart(ends, trial, part).at(-1);

      // A run that is much shorter than the others fits in one bucket, which would hide a fall.
      const mapping = end?.last === end?.max ? toMapping(standing(curves, loaded)) : null;
      return end ? { part, curves, end, mapping } : [];
    });
  return new Map(trials.map((trial) => [trial.name, countersOf(trial)]));
}

/**
 * The counter that a series goes by, and why that cannot place it, if so. Keras's validation has
 * no counters of its own, and goes by those of its trial.
 *
 * @param {Map<string, Counter[]>} counters
 * @param {Entry} trial
 * @param {string} part
 * @param {Summary} series
 * @returns {{counter?: Counter, misfit?: Misfit}}
 */
export function counterFor(counters, trial, part, series) {
  const all = counters.get(trial.name) ?? [];
  const counter = all.find((one) => one.part === part) ?? all[0];
  if (!counter?.mapping) {
    return { misfit: counter ? "falling" : "lacking" };
  }
  return countAlike(series, counter.end, trial.first_time) ? { counter } : { misfit: "unlike" };
}

/**
 * The steps in which some counters pass through a range. Their mappings are refined there, until
 * that narrows the steps no further.
 *
 * @param {Source} source
 * @param {Counter[]} counters
 * @param {CounterQuestion & {range: Range}} question
 */
export async function narrow(source, counters, { xtag, log, range, buckets }) {
  const runs = counters.flatMap(({ curves }) => curves.map(({ series }) => series.folder));
  const cover = () =>
    extentOf(counters.flatMap(({ mapping }) => (mapping ? stepsOver(mapping, range) : []))) ??
    undefined;

  let steps = cover();
  for (let round = 0; steps && round < MAX_ROUNDS; round++) {
    const query = { runs, tag: xtag, range: steps, buckets };
    const finer = byFolder(await loadCurves(source, query, log));
    for (const counter of counters) {
      counter.mapping &&= refine(counter.mapping, standing(counter.curves, finer));
    }

    const asked = steps[1] - steps[0];
    steps = cover();
    if (steps && steps[1] - steps[0] >= asked / 2) {
      break;
    }
  }
  return steps;
}
