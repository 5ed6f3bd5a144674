// The charts that a TensorBoard layout of custom scalars asks for.

import { chartOf, fillCharts } from "./board.js";
import { chartId } from "./ids.js";
import { compareTags, tryPattern } from "./names.js";

/** @import { Chart, LoggedTag } from "./board.js" */

/** @typedef {{value: string, lower: string, upper: string}} Margin */
/** @typedef {{title: string, tags: string[], margins: Margin[]}} CustomChart */
/** @typedef {{title: string, closed: boolean, charts: CustomChart[]}} Category */

const KIND = "scalar";
const MARGINS_ON_CHART = 2;

/** The pattern of dashes that is all dots. */
const DOTTED = 2;

/**
 * @template T
 * @param {T[]} items
 * @param {number} size
 */
function slices(items, size) {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, i) =>
    items.slice(i * size, (i + 1) * size),
  );
}

/**
 * As in TensorBoard, a pattern must match at the start of a tag.
 *
 * @param {string[]} patterns
 * @param {Map<string, LoggedTag>} index
 */
function matchingCharts(patterns, index) {
  const found = patterns.flatMap((source) => {
    const pattern = tryPattern(`^(?:${source})`);
    return [...index.values()]
      .filter(({ kind, tag }) => kind === KIND && pattern?.test(tag))
      .sort((a, b) => compareTags(a.tag, b.tag));
  });
  return fillCharts([...new Set(found)]).map(chartOf);
}

/**
 * Each value's line is followed by those of its bounds.
 *
 * @param {Margin[]} margins
 * @param {Map<string, LoggedTag>} index
 * @returns {Chart[]}
 */
function marginChart(margins, index) {
  const tags = new Set(margins.flatMap(({ value, lower, upper }) => [value, lower, upper]));
  const logged = [...tags].flatMap((tag) => index.get(chartId({ kind: KIND, tag })) ?? []);
  if (logged.length === 0) {
    return [];
  }

  const chart = chartOf(logged);
  const values = chart.lines.filter(({ tag }) => margins.some(({ value }) => value === tag));
  const labels = [...new Set(values.map(({ label }) => label))];

  const lines = values.flatMap((line) => {
    const { lower, upper } = margins.find(({ value }) => value === line.tag) ?? margins[0];
    const bounds = [lower, upper].flatMap((tag) =>
      chart.lines.filter((one) => one.tag === tag && one.folders === line.folders),
    );
    const place = labels.indexOf(line.label);
    return [
      { ...line, dash: place + Number(place >= DOTTED) },
      ...bounds.map((bound) => ({ ...bound, dash: DOTTED, bound: line.tag })),
    ];
  });
  return lines.length > 0 ? [{ ...chart, lines }] : [];
}

/**
 * A chart with more lines than can be told apart becomes several.
 *
 * @param {Category} category
 * @param {Map<string, LoggedTag>} index
 * @returns {Chart[]}
 */
export function customCharts({ charts }, index) {
  return charts.flatMap(({ title, tags, margins }, place) => {
    const all = [
      ...matchingCharts(tags, index),
      ...slices(margins, MARGINS_ON_CHART).flatMap((some) => marginChart(some, index)),
    ];
    return all.map((chart, i) => ({
      ...chart,
      key: `${place}:${chart.key}`,
      title: (title || chart.title) + (all.length > 1 ? ` (${i + 1} of ${all.length})` : ""),
    }));
  });
}
