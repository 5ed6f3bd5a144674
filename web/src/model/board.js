// Decides which charts there are, and groups them by tag prefix with the losses first.

import { compareTags } from "./names.js";

/** @import { Kind, Tag } from "../api/types.js" */

/** @typedef {{name: string, slot: number, stamp: number}} ShownRun */
/** @typedef {ShownRun & {tags: Tag[]}} TaggedRun */

/**
 * @typedef {object} Chart
 * @property {string} id Shared by one tag's heat maps, which zoom together.
 * @property {string} key Unique.
 * @property {string} tag
 * @property {Kind} kind
 * @property {ShownRun[]} runs
 */

/** @typedef {{id: string, prefix: string, charts: Chart[]}} Group */

const LOSS = /loss|cross_?entropy/i;

/**
 * Losses come first, except the single points that add_hparams logs, which come last.
 *
 * @param {string} tag
 */
function rank(tag) {
  return tag.startsWith("hparam/") ? 1 : -Number(LOSS.test(tag));
}

/**
 * Every tag of the given kinds, with the runs that have it.
 *
 * @param {TaggedRun[]} runs
 * @param {Kind[]} kinds
 */
export function collectTags(runs, kinds) {
  /** @type {Map<string, Chart>} */
  const charts = new Map();

  for (const run of runs) {
    for (const { tag, kind } of run.tags.filter((entry) => kinds.includes(entry.kind))) {
      const id = `${kind}:${tag}`;
      const chart = charts.get(id) ?? { id, key: id, tag, kind, runs: [] };
      chart.runs.push(run);
      charts.set(id, chart);
    }
  }

  return [...charts.values()].sort(
    (a, b) => rank(a.tag) - rank(b.tag) || compareTags(a.tag, b.tag),
  );
}

/**
 * Groups take the order of their first charts. Tags with no prefix share a group.
 *
 * @param {string} section
 * @param {Chart[]} charts
 */
function groupByPrefix(section, charts) {
  /** @type {Map<string, Group>} */
  const groups = new Map();

  for (const chart of charts) {
    const prefix = chart.tag.slice(0, Math.max(chart.tag.indexOf("/"), 0));
    const group = groups.get(prefix) ?? { id: `${section}:${prefix}`, prefix, charts: [] };
    group.charts.push(chart);
    groups.set(prefix, group);
  }
  return [...groups.values()];
}

/**
 * One chart per tag, with its runs overlaid.
 *
 * @param {TaggedRun[]} runs
 */
export function scalarGroups(runs) {
  return groupByPrefix("scalars", collectTags(runs, ["scalar"]));
}

/**
 * One chart per tag and run, since heat maps cannot be overlaid.
 *
 * @param {TaggedRun[]} runs
 */
export function histogramGroups(runs) {
  const charts = collectTags(runs, ["histogram", "tensor"]).flatMap((chart) =>
    chart.runs.map((run) => ({ ...chart, key: `${chart.id}\n${run.name}`, runs: [run] })),
  );
  return groupByPrefix("histograms", charts);
}
