// Asks for what the comparison shows: the metrics of some trials, and each trial's value of them.

import { isNumeric } from "../../charts/kinds.js";
import { counterFor, loadCounters } from "../../charts/scalar/counters.js";
import { formatRound, formatValue, parseAmount } from "../../model/format.js";
import { chartId } from "../../model/ids.js";
import { groupBy } from "../../model/lists.js";
import { nameMatcher } from "../../model/names.js";
import { clamp } from "../../model/numbers.js";
import {
  commonEnd,
  findMetric,
  listMetrics,
  readAt,
  readWhole,
  statisticAt,
  summariesByTrial,
  usualMetrics,
} from "../../model/ranking.js";
import { partsOf } from "../../model/runs.js";
import { takeovers } from "../../model/takeover.js";
import { countAlike, countMisfits, describeMisfits, stepAt } from "../../model/xtag.js";

/** @import { Api } from "../../api/client.js" */
/** @import { Range, Summary } from "../../api/types.js" */
/** @import { Metric, Reading, Statistic } from "../../model/ranking.js" */
/** @import { Trial } from "../../model/runs.js" */
/** @import { Measure } from "../../model/table.js" */
/** @import { Misfit } from "../../model/xtag.js" */
/** @import { View } from "../../state/view.js" */

/**
 * @typedef {Pick<View, "rank" | "rank_at" | "xtag" | "search" | "pin"> & {sorted?: {statistic: Statistic, id: string}, top?: number}}
 *   Question `sorted` is the column that the rows are sorted by.
 */

/** @typedef {{api: Api, signal: AbortSignal, trials: Trial[]}} Asker */

/** @typedef {Map<string, Summary[]>} Logged A metric's series by trial, oldest first. */

/**
 * Where the trials are read.
 *
 * @typedef {object} Place
 * @property {number | undefined} x Unknown if no trial can be placed.
 * @property {(metric: Metric, logged: Logged) => {trial: Trial, step?: number, misfit?: Misfit}[]}
 *   stepsOf The step at which each trial with a metric is there, or else why it has none.
 */

/** Each metric costs a summary of every run, so a large sweep gets fewer. The search finds others. */
const MAX_SUMMARIES = 15_000;
const MIN_METRICS = 3;
const MAX_METRICS = { unasked: 4, asked: 12 };

/** Leaves connections for the charts. */
const PARALLEL_REQUESTS = 4;

const MAX_BUCKETS_IN_ALL = 100_000;

/** @type {Range} */
const BUCKETS = [16, 4096];

/**
 * The ranked metric, the pinned ones, and those that the search finds. With no search, the losses
 * and scores.
 *
 * @param {Metric[]} metrics
 * @param {Metric} ranked
 * @param {Question} question
 * @param {number} trials
 */
function chooseMetrics(metrics, ranked, { search, pin }, trials) {
  const matches = nameMatcher(search);
  const pinned = metrics.filter((metric) => pin.includes(chartId(metric)));
  const found = search ? metrics.filter(({ tag }) => matches(tag)) : usualMetrics(metrics);

  const most = search ? MAX_METRICS.asked : MAX_METRICS.unasked + pinned.length;
  const limit = clamp(MAX_SUMMARIES / trials, [MIN_METRICS, most]);
  return [...new Set([ranked, ...pinned, ...found])].slice(0, limit);
}

/**
 * @param {Asker} asker
 * @param {Metric} metric
 */
async function summarize({ api, signal, trials }, metric) {
  const runs = trials.flatMap((trial) =>
    trial.runs.flatMap(({ part, folders }) => (part === metric.part ? folders : [])),
  );
  return summariesByTrial(trials, metric, await api.summaries({ runs, tag: metric.tag }, signal));
}

/**
 * Summarizes series again, each up to a step of its own. Those with one step are asked together.
 *
 * @param {Asker} asker
 * @param {{series: Summary, step: number}[]} cuts Of one tag.
 * @returns {Promise<Map<string, Summary>>} By folder, for those that have a point by then.
 */
async function summarizeUpTo({ api, signal }, cuts) {
  const begun = cuts.filter(({ series, step }) => step >= Number(series.first_step));
  const waiting = [...groupBy(begun, ({ step }) => step)].values();

  /** @type {Map<string, Summary>} */
  const found = new Map();

  async function work() {
    for (const [step, same] of waiting) {
      /** @type {Range} */
      const range = [Number.MIN_SAFE_INTEGER, step];
      const query = { runs: same.map(({ series }) => series.run), tag: same[0].series.tag, range };
      for (const summary of await api.summaries(query, signal)) {
        if (summary.kind === "scalar" && summary.last !== null) {
          found.set(summary.run, summary);
        }
      }
    }
  }
  await Promise.all(Array.from({ length: PARALLEL_REQUESTS }, work));
  return found;
}

/** @param {Summary[]} all Of one trial. */
function withTakeovers(all) {
  return takeovers(all, ({ first_step }) => first_step);
}

/**
 * A series whose best point was superseded by a later folder is asked about again without those.
 *
 * @param {Asker} asker
 * @param {Logged} logged
 * @param {Exclude<Statistic, "at">} statistic
 */
async function readAll(asker, logged, statistic) {
  const cuts = [...logged.values()]
    .flatMap(withTakeovers)
    .filter(
      ({ series, until }) =>
        statistic !== "last" && Number(series[`step_of_${statistic}`]) >= until,
    )
    .map(({ series, until }) => ({ series, step: until - 1 }));
  const shortened = await summarizeUpTo(asker, cuts);

  const cut = new Set(cuts.map(({ series }) => series));
  const standing = (/** @type {Summary} */ one) =>
    cut.has(one) ? (shortened.get(one.run) ?? []) : one;
  return new Map(
    [...logged].map(([name, all]) => [name, readWhole(all.flatMap(standing), statistic)]),
  );
}

/**
 * @param {Asker} asker
 * @param {Logged} logged
 * @param {ReturnType<Place["stepsOf"]>} steps
 * @returns {Promise<Map<string, Reading>>}
 */
async function readAllAt(asker, logged, steps) {
  const cuts = steps.flatMap(({ trial: { name }, step }) => {
    const all = logged.get(name) ?? [];
    if (step === undefined) {
      return [];
    }
    const { series = all[all.length - 1] } =
      withTakeovers(all).find(({ until }) => step < until) ?? {};
    return { name, all, series, step };
  });

  const goesOn = (/** @type {(typeof cuts)[number]} */ cut) =>
    cut.step < Number(cut.series.last_step);
  const upTo = await summarizeUpTo(asker, cuts.filter(goesOn));
  return new Map(
    cuts.map((cut) => [
      cut.name,
      readAt(cut.all, goesOn(cut) ? upTo.get(cut.series.run) : cut.series, cut.step),
    ]),
  );
}

/**
 * @param {Trial[]} trials
 * @param {Logged} logged
 */
function newestSeries(trials, logged) {
  return trials.flatMap((trial) => {
    const series = logged.get(trial.name)?.at(-1);
    return series ? { trial, series } : [];
  });
}

/**
 * The steps are those of the ranked metric. Another may count its own differently, and a trial
 * that lacks the ranked one is taken to count as most do.
 *
 * @param {Trial[]} trials
 * @param {number} typed NaN for the furthest that all have reached.
 * @param {Logged} ranked
 * @returns {Place}
 */
function placeOnSteps(trials, typed, ranked) {
  const endOf = (/** @type {string} */ name) => ranked.get(name)?.at(-1);
  const x = Number.isNaN(typed) ? commonEnd(trials, (name) => endOf(name)?.last_step) : typed;

  /** @type {Place["stepsOf"]} */
  function stepsOf(_, logged) {
    const tested = newestSeries(trials, logged).map(({ trial, series }) => {
      const end = endOf(trial.name);
      return { trial, alike: end && countAlike(series, end, trial.first_time) };
    });
    const count = (/** @type {boolean} */ wanted) =>
      tested.filter(({ alike }) => alike === wanted).length;
    const usually = count(true) >= count(false);

    return tested.map(({ trial, alike = usually }) =>
      alike ? { trial, step: x && Math.floor(x) } : { trial, misfit: "unlike" },
    );
  }
  return { x, stepsOf };
}

/**
 * @param {Asker} asker
 * @param {number} typed NaN for the furthest that all have reached.
 * @param {string} xtag
 * @returns {Promise<Place>}
 */
async function placeOnTag(asker, typed, xtag) {
  const { trials } = asker;
  const folders = trials.reduce((sum, trial) => sum + trial.folders.length, 0);
  const buckets = clamp(Math.floor(MAX_BUCKETS_IN_ALL / folders), BUCKETS);
  const counters = await loadCounters(asker, trials, { xtag, log: false, buckets });

  const endOf = (/** @type {string} */ name) =>
    counters.get(name)?.[0]?.mapping?.knots.at(-1)?.value;
  const x = Number.isNaN(typed) ? commonEnd(trials, endOf) : typed;

  /** @type {Place["stepsOf"]} */
  const stepsOf = ({ part }, logged) =>
    newestSeries(trials, logged).map(({ trial, series }) => {
      const { counter, misfit } = counterFor(counters, trial, part, series);
      const step = counter?.mapping && x !== undefined ? stepAt(counter.mapping, x) : undefined;
      return { trial, step, misfit };
    });
  return { x, stepsOf };
}

/**
 * @param {string} axis
 * @param {number | undefined} x
 */
function describePlace(axis, x) {
  if (x === undefined) {
    return `the same ${axis}`;
  }
  return `${axis} ${Number.isInteger(x) ? formatRound(x) : formatValue(x)}`;
}

/**
 * @param {Asker} asker
 * @param {Question} question
 * @returns {Promise<{metrics: Metric[], measures: Measure[], x?: number, place?: string,
 *   note?: string}>} The first of the measures is the one to rank by. `place` is `x` in words, and
 *   `note` says why some trials cannot be read there.
 */
export async function loadComparison(asker, question) {
  const { api, signal, trials } = asker;
  const parts = partsOf({ ...trials[0], members: trials }).map(async (part) => ({
    ...part,
    tags: (await api.tags(part.folders, signal, question.top)).filter(isNumeric),
  }));
  const metrics = listMetrics(await Promise.all(parts));
  if (metrics.length === 0) {
    return { metrics, measures: [] };
  }

  const ranked = findMetric(metrics, question.rank) ?? metrics[0];
  const wanted = chooseMetrics(metrics, ranked, question, trials.length).map((metric) => ({
    metric,
    statistic: statisticAt(metric, question.rank_at),
  }));

  // A link may be sorted by a column that would not be shown otherwise.
  const { statistic: by = "last", id } = question.sorted ?? {};
  const sorted = id && findMetric(metrics, id);
  if (sorted && !wanted.some(({ metric, statistic }) => metric === sorted && statistic === by)) {
    wanted.splice(1, 0, { metric: sorted, statistic: by });
  }

  const wholes = await Promise.all(wanted.map(({ metric }) => summarize(asker, metric)));
  const { xtag } = question;
  const typed = parseAmount(question.rank_at);
  const place =
    wanted[0].statistic === "at" &&
    (xtag ? await placeOnTag(asker, typed, xtag) : placeOnSteps(trials, typed, wholes[0]));
  const steps = wanted.map(({ metric, statistic }, i) =>
    place && statistic === "at" ? place.stepsOf(metric, wholes[i]) : [],
  );

  const measures = await Promise.all(
    wanted.map(async ({ metric, statistic }, i) => ({
      metric,
      statistic,
      readings: await (statistic === "at"
        ? readAllAt(asker, wholes[i], steps[i])
        : readAll(asker, wholes[i], statistic)),
    })),
  );
  if (!place) {
    return { metrics, measures };
  }

  const misfits = describeMisfits(countMisfits(steps.flat()), xtag || ranked.label, "metrics");
  const note = misfits.length > 0 ? `Leaves out ${misfits.join(", ")}` : "";
  return { metrics, measures, x: place.x, place: describePlace(xtag || "step", place.x), note };
}
