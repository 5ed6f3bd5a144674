// Asks for what the comparison shows: the metrics of some trials, and each trial's value of them.

import { isNumeric } from "../../charts/kinds.js";
import { chartId } from "../../model/ids.js";
import { groupBy } from "../../model/lists.js";
import { nameMatcher } from "../../model/names.js";
import { clamp } from "../../model/numbers.js";
import {
  commonEnd,
  findMetric,
  listMetrics,
  mappingOf,
  readAt,
  readWhole,
  statisticAt,
  stepAt,
  summariesByTrial,
  usualMetrics,
} from "../../model/ranking.js";
import { partsOf, seriesOfPart } from "../../model/runs.js";
import { countAlike } from "../../model/xtag.js";

/** @import { Api } from "../../api/client.js" */
/** @import { Range, Summary } from "../../api/types.js" */
/** @import { Metric, Reading, Statistic } from "../../model/ranking.js" */
/** @import { Trial } from "../../model/runs.js" */
/** @import { Measure } from "../../model/table.js" */
/** @import { Mapping } from "../../model/xtag.js" */
/** @import { View } from "../../state/view.js" */

/**
 * @typedef {Pick<View, "rank" | "rank_at" | "xtag" | "search" | "pin"> & {sorted?: {statistic: Statistic, id: string}, top?: number}}
 *   Question `sorted` is the column that the rows are sorted by.
 */

/** @typedef {{api: Api, signal: AbortSignal, trials: Trial[]}} Asker */

/** @typedef {(trial: Trial, metric: Summary[]) => number | undefined} StepFinder */

/** Each metric costs a summary of every run, so a large sweep gets fewer. The search finds others. */
const MAX_SUMMARIES = 15_000;
const MIN_METRICS = 3;
const MAX_METRICS = { unasked: 4, asked: 12 };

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
 * @param {number} [step] The last one that counts.
 */
async function summarize({ api, signal, trials }, metric, step) {
  const runs = trials.flatMap((trial) =>
    trial.runs.flatMap(({ part, folders }) => (part === metric.part ? folders : [])),
  );

  /** @type {Range | undefined} */
  const range = step === undefined ? undefined : [Number.MIN_SAFE_INTEGER, step];
  const summaries = await api.summaries({ runs, tag: metric.tag, range }, signal);
  return summariesByTrial(trials, metric, summaries);
}

/**
 * @param {Asker} asker
 * @param {string} tag A rising one.
 * @returns {Promise<Map<string, {mapping: Mapping, end: Summary}>>} By the name of each trial in
 *   which it does rise.
 */
async function loadMappings({ api, signal, trials }, tag) {
  const runs = trials.flatMap(({ folders }) => folders);
  const buckets = clamp(Math.floor(MAX_BUCKETS_IN_ALL / runs.length), BUCKETS);
  const [series, summaries] = await Promise.all([
    api.scalars({ runs, tag, buckets }, signal),
    api.summaries({ runs, tag }, signal),
  ]);
  const seriesByRun = new Map(series.map((one) => [one.run, one]));
  const summaryByRun = new Map(summaries.map((one) => [one.run, one]));

  return new Map(
    trials.flatMap((trial) =>
      partsOf(trial)
        .flatMap(({ name }) => {
          const mapping = mappingOf(seriesOfPart(seriesByRun, trial, name));
          const end = seriesOfPart(summaryByRun, trial, name).at(-1);
          return mapping && end ? { mapping, end } : [];
        })
        .slice(0, 1)
        .map((found) => [trial.name, found]),
    ),
  );
}

/**
 * The x at which all trials are read, and the step at which each of them is there.
 *
 * @param {Asker} asker
 * @param {Question} question
 * @param {Map<string, Summary[]>} ranked
 * @returns {Promise<{x: number, stepOf: StepFinder}>}
 */
async function locate(asker, { rank_at, xtag }, ranked) {
  const mappings = xtag ? await loadMappings(asker, xtag) : null;
  const endOf = (/** @type {string} */ name) =>
    mappings
      ? mappings.get(name)?.mapping.knots.at(-1)?.value
      : ranked.get(name)?.at(-1)?.last_step;
  const x = rank_at === "same" ? commonEnd(asker.trials, endOf) : parseFloat(rank_at);

  /** @type {StepFinder} */
  function stepOnTag({ name, first_time }, metric) {
    const found = mappings?.get(name);
    const fits = found && countAlike(metric[metric.length - 1], found.end, first_time);
    return fits ? stepAt(found.mapping, x) : undefined;
  }
  return { x, stepOf: mappings ? stepOnTag : () => Math.floor(x) };
}

/**
 * Trials that are read at the same step are asked about together.
 *
 * @param {Asker} asker
 * @param {Metric} metric
 * @param {Map<string, Summary[]>} whole
 * @param {StepFinder} stepOf
 */
async function readAllAt(asker, metric, whole, stepOf) {
  /** @type {Map<string, Reading>} */
  const readings = new Map();
  const logged = asker.trials.filter(({ name }) => whole.has(name));
  const byStep = groupBy(logged, (trial) => stepOf(trial, whole.get(trial.name) ?? []));

  for (const [step, trials] of byStep) {
    if (step !== undefined) {
      const upTo = Number.isFinite(step)
        ? await summarize({ ...asker, trials }, metric, step)
        : null;
      for (const { name } of trials) {
        readings.set(name, readAt(whole.get(name) ?? [], upTo?.get(name), step));
      }
    }
  }
  return readings;
}

/**
 * @param {Asker} asker
 * @param {Question} question
 * @returns {Promise<{metrics: Metric[], measures: Measure[], x?: number}>} The first of the
 *   measures is the one to rank by.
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
  const place = wanted[0].statistic === "at" ? await locate(asker, question, wholes[0]) : null;

  const measures = wanted.map(async ({ metric, statistic }, i) => ({
    metric,
    statistic,
    readings:
      place && statistic === "at"
        ? await readAllAt(asker, metric, wholes[i], place.stepOf)
        : new Map([...wholes[i]].map(([name, found]) => [name, readWhole(found, statistic)])),
  }));
  return { metrics, measures: await Promise.all(measures), x: place?.x };
}
