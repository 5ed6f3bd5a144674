// The table that compares runs or groups: its columns, its cells and its order.

import { compareTags } from "./names.js";
import { extentOf, meanAndDeviation } from "./numbers.js";
import { hparamOf, seriesOf } from "./runs.js";

/** @import { Summary, Tag } from "../api/types.js" */
/** @import { Entry } from "./runs.js" */

/**
 * @typedef {object} Cell
 * @property {number | string} [value] Left out if there is none.
 * @property {number} [deviation] Across a group's runs.
 * @property {boolean} [mixed] Whether the value only says that a group's runs differ.
 */

/**
 * @typedef {object} Column
 * @property {string} id
 * @property {string} label
 * @property {string} [metric]
 * @property {Tag["better"]} [better] Which way is better, if the server can tell.
 * @property {(entry: Entry) => Cell} cell
 */

/** @typedef {{entry: Entry, cells: Cell[]}} Row */

const STATISTICS = /** @type {const} */ (["last", "min", "max"]);

/** @type {Column[]} */
const RUN_COLUMNS = [
  { id: "name", label: "name", cell: ({ name }) => ({ value: name }) },
  { id: "step", label: "step", cell: (run) => ({ value: run.last_step ?? undefined }) },
];

/**
 * @param {string} name
 * @returns {Column}
 */
function hparamColumn(name) {
  /** @param {Entry} entry */
  function cell(entry) {
    const values = new Set((entry.members ?? [entry]).map((run) => hparamOf(run, name)));
    const [value] = values;
    if (values.size > 1) {
      return { value: `${values.size} values`, mixed: true };
    }
    return { value: typeof value === "boolean" ? String(value) : (value ?? undefined) };
  }
  return { id: `hparam:${name}`, label: name, cell };
}

/**
 * A group's cell is the mean of its runs' cells, so one run that ends in NaN shows in it.
 *
 * @param {Tag} series
 * @param {Summary[]} summaries
 * @returns {Column[]}
 */
function metricColumns({ tag: metric, better }, summaries) {
  const byRun = new Map(summaries.map((summary) => [summary.run, summary]));

  return STATISTICS.map((statistic) => ({
    id: `${statistic}:${metric}`,
    label: statistic,
    metric,
    better,
    cell(entry) {
      const runs = entry.members ?? [entry];
      const values = runs.flatMap((t) => seriesOf(byRun, t)?.[statistic] ?? []).map(Number);
      if (values.length < 2) {
        return { value: values[0] };
      }
      const { mean, deviation } = meanAndDeviation(values);
      return { value: mean, deviation: Number.isFinite(deviation) ? deviation : undefined };
    },
  }));
}

/**
 * @param {string[]} hparams
 * @param {[metric: Tag, summaries: Summary[]][]} metrics
 */
export function tableColumns(hparams, metrics) {
  return [
    ...RUN_COLUMNS,
    ...hparams.map(hparamColumn),
    ...metrics.flatMap(([metric, summaries]) => metricColumns(metric, summaries)),
  ];
}

/**
 * Blanks and NaNs come last in either direction.
 *
 * @param {Entry[]} entries In name order.
 * @param {Column[]} columns
 * @param {string} sort A column's id, after a minus sign for descending order.
 * @returns {Row[]}
 */
export function tableRows(entries, columns, sort) {
  const rows = entries.map((entry) => ({ entry, cells: columns.map(({ cell }) => cell(entry)) }));
  const index = columns.findIndex(({ id }) => id === sort.replace(/^-/, ""));
  const direction = sort.startsWith("-") ? -1 : 1;
  if (index <= 0) {
    return sort === "-name" ? rows.reverse() : rows;
  }

  const blank = (/** @type {Cell} */ { value }) =>
    Number(value === undefined || Number.isNaN(value));
  return rows.sort(({ cells: { [index]: a } }, { cells: { [index]: b } }) => {
    const order =
      typeof a.value === "number" && typeof b.value === "number"
        ? a.value - b.value || 0
        : compareTags(String(a.value), String(b.value));
    return blank(a) - blank(b) || direction * order;
  });
}

/**
 * The best value of each column, where it is known what is better and its rows differ. A loss's
 * highest value is no achievement, and nor is an accuracy's lowest.
 *
 * @param {Row[]} rows
 * @param {Column[]} columns
 */
export function bestValues(rows, columns) {
  return columns.map(({ better, label }, i) => {
    if (!better || label === (better === "lower" ? "max" : "min")) {
      return null;
    }
    const extent = extentOf(
      rows.map(({ cells }) => Number(cells[i].value)).filter(Number.isFinite),
    );
    return extent && extent[0] < extent[1] ? extent[better === "lower" ? 0 : 1] : null;
  });
}

/**
 * The order after a click on a column: best first, and then the other way.
 *
 * @param {string} sort
 * @param {Column} column
 */
export function nextSort(sort, { id, better }) {
  const [first, second] = better === "higher" ? [`-${id}`, id] : [id, `-${id}`];
  return sort === first ? second : first;
}
