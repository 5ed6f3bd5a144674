// The metrics that runs are compared by, and a run's value of one: at its best, last or at some x.

import { parseAmount } from "./format.js";
import { groupBy } from "./lists.js";
import { isCopy, isHeldOut, mainMetric } from "./metrics.js";
import { extentOf } from "./numbers.js";
import { isTraining, seriesOfPart } from "./runs.js";
import { byImportance } from "./tags.js";

/** @import { Summary, Tag } from "../api/types.js" */
/** @import { Part, Trial } from "./runs.js" */

/**
 * A tag of one part of the trials, such as `epoch_loss` of Keras's `validation`.
 *
 * @typedef {Tag & {id: string, label: string, part: string, runs: number}} Metric
 */

/** @typedef {"min" | "max" | "last" | "at"} Statistic */

/**
 * @typedef {object} Reading
 * @property {number} [value] Left out if the run has none at the x that was asked for.
 * @property {number} step Of the value. With none, that of the run's nearest point.
 * @property {boolean} [late] Whether there is none because the run's points begin later.
 */

const HELD_OUT_PART = /val|dev|test/i;

/**
 * @param {Part & {tags: Tag[]}} part A tag may come once for each batch of its runs.
 * @returns {Metric[]}
 */
function metricsOfPart({ name, tags }) {
  const heldOut = /test/i.test(name) ? "test" : "validation";
  const split = isTraining(name) ? "train" : HELD_OUT_PART.test(name) ? heldOut : null;

  return [...groupBy(tags, ({ tag }) => tag)].map(([tag, same]) => ({
    ...same[0],
    id: name ? `${tag}@${name}` : tag,
    label: name ? `${name}: ${tag}` : tag,
    part: name,
    split: split ?? same[0].split,
    runs: same.reduce((sum, { runs = 1 }) => sum + runs, 0),
  }));
}

/** @param {Metric} metric */
function measuresQuality({ role }) {
  return role === "loss" || role === "score";
}

/**
 * Gives a test of whether a metric was logged by at least half as many runs as any loss or score.
 *
 * @param {Metric[]} metrics
 */
function commonAmong(metrics) {
  const most = metrics.filter(measuresQuality).reduce((n, { runs }) => Math.max(n, runs), 0);
  return (/** @type {Metric} */ { runs }) => 2 * runs >= most;
}

/**
 * Those to show unasked: the losses and scores that most runs have, or else all. Where there is a
 * reward, no loss measures progress.
 *
 * @param {Metric[]} metrics
 */
export function usualMetrics(metrics) {
  const common = metrics.filter(measuresQuality).filter(commonAmong(metrics));
  const hasReward = common.some(({ role, rl_or_gan }) => role === "score" && rl_or_gan);
  const usual = common.filter(({ role }) => role === "score" || !hasReward);
  return usual.length > 0 ? usual : metrics;
}

/**
 * The main metric first. What most runs logged comes before what few did, and what was measured on
 * held-out data before the rest.
 *
 * @param {(Part & {tags: Tag[]})[]} parts With their numeric tags.
 */
export function listMetrics(parts) {
  const metrics = parts.flatMap(metricsOfPart);
  const isCommon = commonAmong(metrics);
  const main = mainMetric(metrics.filter(isCommon));

  const traits = [
    (/** @type {Metric} */ metric) => metric === main,
    measuresQuality,
    isCommon,
    (/** @type {Metric} */ metric) => !isCopy(metric) && !metric.tag.startsWith("hparam/"),
    isHeldOut,
  ];
  const ranks = new Map(metrics.map((m) => [m, traits.reduce((n, has) => 2 * n + +has(m), 0)]));
  return metrics.sort((a, b) => Number(ranks.get(b)) - Number(ranks.get(a)) || byImportance(a, b));
}

/**
 * A link may name only the tag.
 *
 * @param {Metric[]} metrics
 * @param {string} id
 */
export function findMetric(metrics, id) {
  return metrics.find((metric) => metric.id === id) ?? metrics.find(({ tag }) => tag === id);
}

/**
 * A metric that is better neither way has no best step.
 *
 * @param {Metric} metric
 * @param {string} place As `rank_at` has it.
 * @returns {Statistic}
 */
export function statisticAt({ better }, place) {
  if (place === "same" || Number.isFinite(parseAmount(place))) {
    return "at";
  }
  return place === "last" || !better ? "last" : better === "lower" ? "min" : "max";
}

/**
 * Each trial's series of a metric, oldest first. Trials with none are left out.
 *
 * @param {Trial[]} trials
 * @param {Metric} metric
 * @param {Summary[]} summaries
 */
export function summariesByTrial(trials, { part }, summaries) {
  const logged = summaries.filter(({ kind, last }) => kind === "scalar" && last !== null);
  const byRun = new Map(logged.map((summary) => [summary.run, summary]));
  const lists = trials.map((trial) => ({ trial, found: seriesOfPart(byRun, trial, part) }));
  return new Map(lists.filter(({ found }) => found.length > 0).map((l) => [l.trial.name, l.found]));
}

/**
 * @param {Summary[]} summaries Of one trial, oldest first. For an extreme, of the points that stand.
 * @param {Statistic} statistic
 * @returns {Reading} With no finite value to be the lowest or highest, the last one.
 */
export function readWhole(summaries, statistic) {
  const { last, last_step } = summaries[summaries.length - 1];
  const extremes = summaries.flatMap((summary) =>
    (statistic !== "min" && statistic !== "max") || summary[statistic] === null
      ? []
      : { value: Number(summary[statistic]), step: Number(summary[`step_of_${statistic}`]) },
  );

  extremes.sort((a, b) => (statistic === "min" ? a.value - b.value : b.value - a.value));
  return extremes[0] ?? { value: Number(last), step: Number(last_step) };
}

/**
 * The newest value up to a step. A run has got that far unless a point of it is overdue by then.
 *
 * @param {Summary[]} whole Of one trial.
 * @param {Summary | undefined} upTo Of the points up to the step, in the folder that has the say there.
 * @param {number} step
 * @returns {Reading}
 */
export function readAt(whole, upTo, step) {
  const { first_step, last_step, count } = whole[whole.length - 1];
  const end = Number(last_step);
  const stride = count > 1 ? (end - Number(first_step)) / (count - 1) : 0;

  if (step > end && step >= end + stride) {
    return { step: end };
  }
  return upTo ? readWhole([upTo], "last") : { step: Number(whole[0].first_step), late: true };
}

/**
 * The furthest x that all trials have reached, but for those that diverged.
 *
 * @param {Trial[]} trials
 * @param {(name: string) => number | null | undefined} endOf
 */
export function commonEnd(trials, endOf) {
  const ends = (/** @type {Trial[]} */ some) => some.flatMap(({ name }) => endOf(name) ?? []);
  const sound = ends(trials.filter(({ state }) => state !== "diverged"));
  return extentOf(sound.length > 0 ? sound : ends(trials))?.[0];
}
