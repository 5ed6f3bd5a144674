// The table that compares runs or groups: its columns, its cells and its order.

import { formatCount, formatInteger, formatValue } from "./format.js";
import { compareValues, hparamOf, settingsOf, settingWriter } from "./hparams.js";
import { extentOf, meanAndDeviation } from "./numbers.js";
import { leavesOut, trialsOf } from "./runs.js";

/** @import { Metric, Reading, Statistic } from "./ranking.js" */
/** @import { Entry } from "./runs.js" */

/**
 * @typedef {object} Measure
 * @property {Metric} metric
 * @property {Statistic} statistic
 * @property {Map<string, Reading>} readings By the name of each trial that has logged the metric.
 */

/**
 * @typedef {object} Cell
 * @property {string} text
 * @property {string} [detail]
 * @property {string} [exact] What the text is rounded from.
 */

/**
 * @typedef {object} Column
 * @property {string} id
 * @property {string} label
 * @property {Metric} [metric]
 * @property {Statistic} [statistic] Of the metric.
 * @property {(entry: Entry) => number | string | undefined} value What it is sorted by.
 * @property {(entry: Entry) => Cell} cell
 */

const DIGITS = 4;
const BLANK = "–";

/** A group's settings are listed if they take no more characters than this. */
const MAX_LIST = 32;

/** @type {Column} */
const STEP_COLUMN = {
  id: "step",
  label: "step",
  value: ({ last_step }) => last_step ?? undefined,
  cell: ({ last_step }) => ({ text: last_step === null ? BLANK : formatInteger(last_step) }),
};

/**
 * @param {string} name
 * @param {Entry[]} trials All those whose settings it must tell apart.
 * @returns {Column}
 */
export function hparamColumn(name, trials) {
  const write = settingWriter(settingsOf(trials, name));

  /** @param {Entry} entry */
  function settings(entry) {
    const runs = trialsOf([entry]);
    const lacking = runs.some((run) => hparamOf(run, name) === undefined);
    return [...settingsOf(runs, name), ...(lacking ? [undefined] : [])];
  }

  return {
    id: `hparam:${name}`,
    label: name,
    value(entry) {
      const [first, second] = settings(entry);
      return second ? undefined : first?.value;
    },
    cell(entry) {
      const all = settings(entry);
      const list = all.map((one) => (one ? write(one) : BLANK)).join(", ");
      return {
        text: all.length > 1 && list.length > MAX_LIST ? `${all.length} values` : list,
        exact: all.map((one) => one?.text ?? BLANK).join(", "),
      };
    },
  };
}

/**
 * @param {Reading | undefined} reading
 * @param {boolean} withStep
 * @returns {Cell}
 */
function readingCell(reading, withStep) {
  if (!reading) {
    return { text: BLANK };
  }

  const step = `step ${formatInteger(reading.step)}`;
  return reading.value === undefined
    ? {
        text: reading.late ? "not yet" : "not reached",
        detail: `${reading.late ? "from" : "ends at"} ${step}`,
      }
    : { text: formatValue(reading.value, DIGITS), detail: withStep ? step : undefined };
}

/**
 * A group's cell is the mean of its finite values, as its line is, and counts the other runs.
 *
 * @param {Measure} measure
 * @param {string} place In words, the x at which the runs are read.
 * @param {boolean} ranked
 * @returns {Column}
 */
export function metricColumn({ metric, statistic, readings }, place, ranked) {
  const readingsOf = (/** @type {Entry} */ entry) =>
    trialsOf([entry])
      .filter((trial) => !leavesOut(trial, metric.part))
      .flatMap(({ name }) => readings.get(name) ?? []);
  const valuesOf = (/** @type {Entry} */ entry) =>
    readingsOf(entry).flatMap(({ value }) => value ?? []);

  /** @param {number[]} values */
  function average(values) {
    const finite = values.filter(Number.isFinite);
    return finite.length > 1
      ? meanAndDeviation(finite)
      : { mean: finite[0] ?? values[0], deviation: NaN };
  }

  return {
    id: `${statistic}:${metric.id}`,
    label: statistic === "at" ? `at ${place}` : statistic,
    metric,
    statistic,
    value: (entry) => average(valuesOf(entry)).mean,
    cell(entry) {
      const [all, values] = [readingsOf(entry), valuesOf(entry)];
      if (!entry.members || values.length === 0) {
        return readingCell(all.sort((a, b) => b.step - a.step)[0], ranked || statistic === "at");
      }

      const { mean, deviation } = average(values);
      const bad = values.filter((value) => !Number.isFinite(value));
      const kind = bad.every(Number.isNaN) ? "NaN" : "not finite";
      const details = [
        Number.isFinite(deviation) && `± ${formatValue(deviation, 2)}`,
        bad.length > 0
          ? `${formatInteger(bad.length)} of ${formatInteger(values.length)} ${kind}`
          : formatCount(values.length, "run"),
        values.length < all.length && `${formatInteger(all.length - values.length)} not there`,
      ];
      return { text: formatValue(mean, DIGITS), detail: details.filter(Boolean).join(" · ") };
    },
  };
}

/**
 * @param {Column[]} metrics
 * @param {string[]} hparams
 * @param {Entry[]} trials
 */
export function tableColumns(metrics, hparams, trials) {
  return [...metrics, ...hparams.map((name) => hparamColumn(name, trials)), STEP_COLUMN];
}

/**
 * The metric's column that an order names, if that column can be made for it.
 *
 * @param {string} sort
 */
export function sortedMeasure(sort) {
  const [, statistic, id] = /^-?(min|max|last):(.+)$/s.exec(sort) ?? [];
  return id ? { statistic: /** @type {Statistic} */ (statistic), id } : undefined;
}

/**
 * The order after a click on a column: best first, and then the other way.
 *
 * @param {string} sort
 * @param {Pick<Column, "id" | "metric">} column
 */
export function nextSort(sort, { id, metric }) {
  const [first, second] = metric?.better === "higher" ? [`-${id}`, id] : [id, `-${id}`];
  return sort === first ? second : first;
}

/**
 * The order that the URL asks for, if there is such a column, and else that of the ranking.
 *
 * @param {string} sort A column's id, after a minus sign for descending order.
 * @param {Column[]} columns
 */
export function resolveSort(sort, columns) {
  const [, sign, id] = /^(-?)(.*)$/s.exec(sort) ?? [];

  // A link may name a metric without its part.
  const column =
    columns.find((one) => one.id === id) ?? columns.find((one) => one.id.startsWith(`${id}@`));
  if (column || id === "name") {
    return sign + (column?.id ?? id);
  }
  return columns[0].metric ? nextSort("", columns[0]) : "name";
}

/**
 * Blanks and NaNs come last in either direction.
 *
 * @param {Entry[]} entries In name order.
 * @param {Column[]} columns
 * @param {string} sort As `resolveSort` gives it.
 */
export function sortEntries(entries, columns, sort) {
  const column = columns.find(({ id }) => id === sort.replace(/^-/, ""));
  const direction = sort.startsWith("-") ? -1 : 1;
  if (!column) {
    return direction < 0 ? [...entries].reverse() : entries;
  }

  return entries
    .map((entry) => {
      const value = column.value(entry) ?? NaN;
      return { entry, value, blank: Number(Number.isNaN(value)) };
    })
    .sort((a, b) => a.blank - b.blank || direction * compareValues(a.value, b.value))
    .map(({ entry }) => entry);
}

/**
 * A column's best value, if it is known what is better and the rows differ. A loss's highest value
 * is no achievement, and nor is an accuracy's lowest.
 *
 * @param {Entry[]} entries
 * @param {Column} column
 */
export function bestValue(entries, { metric, statistic, value }) {
  const lower = metric?.better === "lower";
  if (!metric?.better || statistic === (lower ? "max" : "min")) {
    return null;
  }

  const extent = extentOf(entries.map((entry) => Number(value(entry))).filter(Number.isFinite));
  return extent && extent[0] < extent[1] ? extent[lower ? 0 : 1] : null;
}
