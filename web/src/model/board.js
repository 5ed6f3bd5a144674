// Decides which charts there are, and groups them by tag prefix with the losses first.

import { groupBy } from "./lists.js";
import { compareTags, nameMatcher } from "./names.js";

/** @import { Kind, Tag } from "../api/types.js" */
/** @import { Entry } from "./runs.js" */

/** @typedef {Entry & {slot: number}} ShownRun */
/** @typedef {ShownRun & {tags: Tag[]}} TaggedRun */

/**
 * One curve of a chart. Its colour is its run's.
 *
 * @typedef {object} Line
 * @property {ShownRun} run
 * @property {string} tag
 * @property {string} part As `partsOf` names it.
 * @property {string[]} folders Those of that part.
 * @property {number} dash The number of its pattern of dashes. 0 is a solid line.
 * @property {string} label What tells it from its run's other lines, or "" if there is none.
 */

/**
 * @typedef {object} Chart
 * @property {string} id Shared by one tag's charts, which are zoomed and pinned together.
 * @property {string} key Unique.
 * @property {string} title
 * @property {string} tag The first, if it has several.
 * @property {Kind} kind
 * @property {string} of The name of its one run, or "" if it overlays them all.
 * @property {ShownRun[]} runs
 * @property {Line[]} lines
 */

/** @typedef {{id: string, prefix: string, charts: Chart[]}} ChartGroup */
/** @typedef {{title: string, groups: ChartGroup[]}} Section */

/**
 * @typedef {object} KindLayout
 * @property {string} section The title of the section that holds its charts.
 * @property {boolean} [numeric] Whether a point is one number. Then runs share a chart, groups are
 *   averaged, and the table compares them. Otherwise each run has a chart of its own.
 */

/** @typedef {Record<Kind, KindLayout>} Layouts The kinds that are drawn, in order. */

/** What `watch` and the Keras callback log for each layer. */
const LAYER_FIGURE = /^(grad_norm|update_ratio|dead_units)\//;

/** What `tailboard run` logs of the machine. */
const MACHINE_FIGURE = /^system\//;

/** @param {string} tag Its steps count samples, and not the training's steps. */
export function isOfMachine(tag) {
  return MACHINE_FIGURE.test(tag);
}

/** @param {string} tag */
export function countsBytes(tag) {
  return isOfMachine(tag) && tag.endsWith("_bytes");
}

/**
 * Losses come first, and then scores. The figures of each layer come after all else, but for the
 * single points that add_hparams logs, and the machine's figures.
 *
 * @param {Tag} series
 */
function rank({ tag, role }) {
  if (isOfMachine(tag)) {
    return 3;
  }
  if (tag.startsWith("hparam/")) {
    return 2;
  }
  if (LAYER_FIGURE.test(tag)) {
    return 1;
  }
  return role === "loss" ? -2 : -Number(role === "score");
}

/**
 * @param {Tag} a
 * @param {Tag} b
 */
export function byImportance(a, b) {
  return rank(a) - rank(b) || compareTags(a.tag, b.tag);
}

/** @param {Tag} series */
export function chartId({ kind, tag }) {
  return `${kind}:${tag}`;
}

/**
 * The tag and kind in a chart's id, or null if it is no such id.
 *
 * @param {Layouts} layouts
 * @param {string} id
 * @returns {Tag | null}
 */
export function parseChartId(layouts, id) {
  const kind = Object.keys(layouts).find((name) => id.startsWith(`${name}:`));
  return kind ? { kind, tag: id.slice(kind.length + 1) } : null;
}

/**
 * @param {Layouts} layouts
 * @param {Tag} series Of a kind that is drawn.
 * @param {ShownRun[]} runs
 * @returns {Chart}
 */
export function chartOf(layouts, { tag, kind }, runs) {
  const id = chartId({ tag, kind });
  const of = layouts[kind].numeric ? "" : runs[0].name;
  const lines = runs.map((run) => ({
    run,
    tag,
    part: "",
    folders: run.folders,
    dash: 0,
    label: "",
  }));
  return { id, key: `${id}\n${of}`, title: tag, tag, kind, of, runs, lines };
}

/**
 * The charts of the series that pass a test, which only kinds that are drawn may pass.
 *
 * @param {Layouts} layouts
 * @param {TaggedRun[]} runs
 * @param {(series: Tag) => boolean} test
 */
export function collectCharts(layouts, runs, test) {
  const all = runs.flatMap((run) =>
    run.tags.filter(test).map((series) => ({ series, chart: chartOf(layouts, series, [run]) })),
  );

  return [...groupBy(all, ({ chart }) => chart.key).values()]
    .sort(([a], [b]) => byImportance(a.series, b.series))
    .map((same) =>
      chartOf(layouts, same[0].series, [...new Set(same.map(({ chart }) => chart.runs[0]))]),
    );
}

/**
 * Groups take the order of their first charts. Tags with no prefix share a group.
 *
 * @param {string} title
 * @param {Chart[]} charts
 * @returns {ChartGroup[]}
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
 * @param {Layouts} layouts
 * @param {{overlaid: TaggedRun[], single: TaggedRun[]}} runs For numeric kinds, and for the others.
 * @param {string} search
 * @param {string[]} pins
 * @returns {Section[]}
 */
export function arrange(layouts, { overlaid, single }, search, pins) {
  const matches = nameMatcher(search);
  const bySection = [...groupBy(Object.values(layouts), ({ section }) => section)];
  const lists = bySection.map(([title, [{ numeric }]]) =>
    collectCharts(
      layouts,
      numeric ? overlaid : single,
      ({ kind }) => layouts[kind]?.section === title,
    ),
  );

  const pinned = pins.flatMap((id) => lists.flat().filter((chart) => chart.id === id));
  const found = lists.map((charts) => charts.filter((chart) => matches(chart.tag)));
  const ofMachine = (/** @type {Chart} */ { tag, kind }) =>
    layouts[kind].numeric && isOfMachine(tag);
  /** @type {(title: string, charts: Chart[]) => Section} */
  const section = (title, charts) => ({ title, groups: groupByPrefix(title, charts) });
  const sections = bySection.map(([title], i) =>
    section(
      title,
      found[i].filter((chart) => !ofMachine(chart)),
    ),
  );

  return [{ title: "Pinned", groups: [{ id: "pinned", prefix: "", charts: pinned }] }]
    .concat(sections, section("Machine", found.flat().filter(ofMachine)))
    .filter(({ groups }) => groups[0]?.charts.length > 0);
}
