// Decides which charts there are, and groups them by tag prefix with the losses first.

import { groupBy } from "./lists.js";
import { compareTags, nameMatcher } from "./names.js";

/** @import { Kind, Tag } from "../api/types.js" */
/** @import { Entry } from "./trials.js" */

/** @typedef {Entry & {slot: number}} ShownRun */
/** @typedef {ShownRun & {tags: Tag[]}} TaggedRun */

/**
 * @typedef {object} Chart
 * @property {string} id Shared by one tag's charts, which are zoomed and pinned together.
 * @property {string} key Unique.
 * @property {string} tag
 * @property {Kind} kind
 * @property {ShownRun[]} runs
 */

/** @typedef {{id: string, prefix: string, charts: Chart[]}} Group */
/** @typedef {{title: string, groups: Group[]}} Section */

/** @type {[title: string, kinds: Kind[]][]} */
const SECTIONS = [
  ["Scalars", ["scalar"]],
  ["Histograms", ["histogram", "tensor"]],
  ["Images", ["image"]],
  ["Text", ["text"]],
];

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
 * @param {string} a
 * @param {string} b
 */
export function byImportance(a, b) {
  return rank(a) - rank(b) || compareTags(a, b);
}

/**
 * @param {Tag} series
 * @param {ShownRun[]} runs
 * @returns {Chart}
 */
export function chartOf({ tag, kind }, runs) {
  const id = `${kind}:${tag}`;
  return { id, key: kind === "scalar" ? id : `${id}\n${runs[0].name}`, tag, kind, runs };
}

/**
 * The tag and kind in a chart's id, or null if it is no such id.
 *
 * @param {string} id
 * @returns {Tag | null}
 */
export function parseChartId(id) {
  const kind = SECTIONS.flatMap(([, kinds]) => kinds).find((k) => id.startsWith(`${k}:`));
  return kind ? { kind, tag: id.slice(kind.length + 1) } : null;
}

/**
 * Scalars have a chart for each tag, with the runs overlaid. Other kinds have one for each run too.
 *
 * @param {TaggedRun[]} runs
 * @param {Kind[]} kinds
 */
export function collectCharts(runs, kinds) {
  const all = runs.flatMap((run) =>
    run.tags.filter(({ kind }) => kinds.includes(kind)).map((tag) => chartOf(tag, [run])),
  );

  return [...groupBy(all, (chart) => chart.key).values()]
    .map((same) => ({ ...same[0], runs: [...new Set(same.map((chart) => chart.runs[0]))] }))
    .sort((a, b) => byImportance(a.tag, b.tag));
}

/**
 * Groups take the order of their first charts. Tags with no prefix share a group.
 *
 * @param {string} title
 * @param {Chart[]} charts
 * @returns {Group[]}
 */
function groupByPrefix(title, charts) {
  const groups = groupBy(charts, ({ tag }) => tag.slice(0, Math.max(tag.indexOf("/"), 0)));
  return [...groups].map(([prefix, members]) => ({
    id: `${title.toLowerCase()}:${prefix}`,
    prefix,
    charts: members,
  }));
}

/**
 * The sections that have charts. Pinned charts come first whatever the search, and keep their
 * usual places too.
 *
 * @param {{overlaid: TaggedRun[], single: TaggedRun[]}} runs For scalars, and for the other kinds.
 * @param {string} search
 * @param {string[]} pins
 * @returns {Section[]}
 */
export function arrange({ overlaid, single }, search, pins) {
  const matches = nameMatcher(search);
  const lists = SECTIONS.map(([, kinds]) =>
    collectCharts(kinds.includes("scalar") ? overlaid : single, kinds),
  );

  const pinned = pins.flatMap((id) => lists.flat().filter((chart) => chart.id === id));
  const sections = SECTIONS.map(([title], i) => {
    const found = lists[i].filter((chart) => matches(chart.tag));
    return { title, groups: groupByPrefix(title, found) };
  });

  return [{ title: "Pinned", groups: [{ id: "pinned", prefix: "", charts: pinned }] }]
    .concat(sections)
    .filter(({ groups }) => groups[0]?.charts.length > 0);
}
