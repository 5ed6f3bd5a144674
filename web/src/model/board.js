// What a chart is, and how one is made from the tags that the runs have logged.

import { groupBy } from "./lists.js";
import { stemOf } from "./metrics.js";
import { compareTags } from "./names.js";
import { runsOf } from "./runs.js";

/** @import { Kind, Tag } from "../api/types.js" */
/** @import { Entry, Part } from "./runs.js" */

/** @typedef {Entry & {slot: number}} ShownRun */
/** @typedef {ShownRun & {tags: Tag[], parts: (Part & {tags: Tag[]})[]}} TaggedRun */

/** @typedef {{run: ShownRun, part: Part, lastStep?: number}} Holder A part that has a tag. */
/** @typedef {Tag & {part?: string}} NamedTag With `part`, it stands for that part's series alone. */
/** @typedef {NamedTag & {holders: Holder[]}} LoggedTag Its `points` are the most that a holder has. */

/**
 * One curve of a chart. Its colour is its run's.
 *
 * @typedef {object} Line
 * @property {ShownRun} run
 * @property {string} tag
 * @property {Tag["better"]} [better] Which way its tag improves, if that is known.
 * @property {string} part As `partsOf` names it.
 * @property {string[]} folders Those of that part.
 * @property {number} dash The number of its pattern of dashes. 0 is a solid line.
 * @property {string} label What tells it from its run's other lines, or "" if there is none.
 * @property {string} [bound] If it is the lower or upper margin of a tag: that tag.
 */

/**
 * @typedef {object} Chart
 * @property {string} id Shared by one tag's charts, which are zoomed and pinned together.
 * @property {string} key Unique.
 * @property {string} title
 * @property {string} tag The first, if it has several.
 * @property {string[]} tags
 * @property {Kind} kind
 * @property {string} of The name of its one run, or "" if it overlays them all.
 * @property {ShownRun[]} runs
 * @property {Line[]} lines
 * @property {boolean} [uneven] Whether a run's lines end so far apart that their steps may differ.
 * @property {boolean} [single] Whether it is shown as a number for each run.
 */

/**
 * @typedef {object} KindLayout
 * @property {string} section The title of the section that holds its charts.
 * @property {boolean} [numeric] Whether a point is one number. Then runs share a chart, groups are
 *   averaged, and the table compares them. Otherwise each run has a chart of its own.
 * @property {boolean} [overlaid] Whether runs share a chart, though it is not numeric.
 */

/** @typedef {Record<Kind, KindLayout>} Layouts The kinds that are drawn, in order. */

/** As many as there are patterns of dashes. */
export const MAX_TAGS_ON_CHART = 6;

/** Between the tags in the id of a chart that has several. */
const TAG_SEPARATOR = "\n";

/** Between the tag and the part, in the id of a chart of one part. */
const PART_SEPARATOR = "\n\n";

/** A curve that is logged at even intervals has come at least half as far as any other. */
const MAX_STEP_RATIO = 2.5;

const BOOK_KEEPING_ROLES = ["counter", "speed", "system"];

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

/** @param {Tag} series Whether it counts or times the training, or is Lightning's placeholder. */
export function isBookKeeping({ role, tag, points }) {
  return BOOK_KEEPING_ROLES.includes(role ?? "") || (tag === "hp_metric" && points === 1);
}

/**
 * Losses come first, and then scores. The figures of each layer come after all else, but for the
 * single points that add_hparams logs, book-keeping, and the machine's figures.
 *
 * @param {Tag} series
 */
function rank(series) {
  const { tag, role } = series;
  if (isOfMachine(tag)) {
    return 4;
  }
  if (isBookKeeping(series)) {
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

/**
 * In the order of `byImportance`, which is too slow to judge each of many thousands many times.
 *
 * @template {Tag} T
 * @param {T[]} tags
 */
export function sortTags(tags) {
  return [...groupBy(tags, rank)]
    .sort(([a], [b]) => a - b)
    .flatMap(([, alike]) => alike.sort((a, b) => compareTags(a.tag, b.tag)));
}

/** @param {KindLayout} layout Whether all runs are on one chart of that kind. */
export function isShared({ numeric, overlaid }) {
  return Boolean(numeric || overlaid);
}

/** @param {Tag} series */
export function chartId({ kind, tag }) {
  return `${kind}:${tag}`;
}

/**
 * @param {Kind} kind
 * @param {string[]} tags
 */
export function combinedId(kind, tags) {
  return chartId({ kind, tag: tags.join(TAG_SEPARATOR) });
}

/**
 * The tags in a chart's id. There are none if it is no such id.
 *
 * @param {Layouts} layouts
 * @param {string} id
 * @param {Map<string, Tag>} known By id, since a tag's own name may hold the separator.
 * @returns {NamedTag[]}
 */
export function parseChartId(layouts, id, known) {
  const kind = Object.keys(layouts).find((name) => id.startsWith(`${name}:`));
  if (!kind) {
    return [];
  }

  const text = id.slice(kind.length + 1);
  if (!layouts[kind].numeric || known.has(id)) {
    return [{ kind, tag: text }];
  }

  const [names, part] = text.split(PART_SEPARATOR);
  const tags = [...new Set(names.split(TAG_SEPARATOR))].slice(0, MAX_TAGS_ON_CHART);
  return tags.map((tag) => (part === undefined ? { kind, tag } : { kind, tag, part }));
}

/**
 * The tags that pass a test, by their charts' ids.
 *
 * @param {TaggedRun[]} runs
 * @param {(series: Tag) => boolean} test
 */
export function indexTags(runs, test) {
  /** @type {Map<string, LoggedTag>} */
  const index = new Map();

  for (const run of runs) {
    for (const part of run.parts) {
      for (const series of part.tags.filter(test)) {
        const id = chartId(series);
        const logged = index.get(id) ?? { ...series, holders: [] };
        index.set(id, logged);

        if (Number(series.points) > Number(logged.points)) {
          logged.points = series.points;
        }
        if (logged.holders.at(-1)?.part !== part) {
          logged.holders.push({ run, part, lastStep: series.last_step });
        }
      }
    }
  }
  return index;
}

/**
 * @param {LoggedTag} series
 * @param {string} [part] Every part if left out.
 * @returns {LoggedTag[]} None if no run has the tag in that part.
 */
export function inPart(series, part) {
  const holders = series.holders.filter((one) => one.part.name === (part ?? one.part.name));
  return holders.length > 0 ? [{ ...series, part, holders }] : [];
}

/** @param {Holder[]} holders Of one run. */
function endTogether(holders) {
  const ends = holders.map(({ lastStep = 0 }) => Math.abs(lastStep) + 1);
  return Math.max(...ends) <= MAX_STEP_RATIO * Math.min(...ends);
}

/**
 * Whether two tags count their steps alike, as far as the runs that have both can tell. A run that
 * has only been evaluated before its first step tells nothing.
 *
 * @param {LoggedTag} a
 * @param {LoggedTag} b
 */
export function stepsAgree(a, b) {
  const pairs = a.holders.flatMap((one) =>
    b.holders
      .filter(({ run, lastStep }) => run === one.run && lastStep !== 0)
      .map((other) => [one, other]),
  );
  return pairs.length > 0 && pairs.every(endTogether);
}

/**
 * Each tag has its own dashes, and so has each part, where a run has a tag in several.
 *
 * @param {LoggedTag[]} tags
 * @returns {Line[]}
 */
function linesOf(tags) {
  const lines = tags.flatMap(({ tag, better, holders }) => {
    const hasParts = holders.some(({ run }, i) => run === holders[i - 1]?.run);
    const labelOf = (/** @type {Part} */ { name }) =>
      [(tags.length > 1 || (hasParts && !name)) && tag, hasParts && name].filter(Boolean).join(" ");

    return holders
      .map(({ run, part }) => ({
        run,
        tag,
        better,
        part: part.name,
        folders: part.folders,
        label: labelOf(part),
      }))
      .sort((a, b) => partOrder(a.part) - partOrder(b.part));
  });

  const labels = [...new Set(lines.map(({ label }) => label))];
  return lines
    .map((line) => ({ ...line, dash: labels.indexOf(line.label) }))
    .sort((a, b) => a.run.slot - b.run.slot);
}

/** @param {string} part Training has the solid line, whichever run comes first. */
function partOrder(part) {
  return Number(part !== "" && !/train/i.test(part));
}

/**
 * One chart of some tags of one kind, with all their holders overlaid.
 *
 * @param {LoggedTag[]} logged
 * @returns {Chart}
 */
export function chartOf(logged) {
  const [{ kind, tag, part }] = logged;
  const tags = logged.map((series) => series.tag);
  const id = combinedId(kind, tags) + (part === undefined ? "" : PART_SEPARATOR + part);
  const isOneThing = tags.length > 1 && new Set(tags.map(stemOf)).size === 1;
  const holders = logged.flatMap((series) => series.holders);
  const runs = [...new Set(holders.map(({ run }) => run))];
  const isUneven = (/** @type {ShownRun} */ run) =>
    !endTogether(holders.filter((one) => one.run === run && one.lastStep));

  return {
    id,
    key: id,
    title: (isOneThing ? stemOf(tag) : tags.join(", ")) + (part ? ` in ${part}` : ""),
    tag,
    tags,
    kind,
    of: "",
    runs,
    lines: linesOf(logged),
    uneven: holders.length > runs.length && runs.some(isUneven),
  };
}

/**
 * A chart of one folder alone.
 *
 * @param {Tag[]} tags
 * @param {ShownRun} run
 * @returns {Chart}
 */
export function chartOfFolder(tags, run) {
  const holders = [{ run, part: { name: run.part, folders: run.folders } }];
  const chart = chartOf(tags.map((series) => ({ ...series, holders })));
  return { ...chart, key: `${chart.id}\n${run.name}`, of: run.name };
}

/**
 * A tag's one chart if runs share it, and else one for each folder. Parts whose steps seem to count
 * different things get a chart each.
 *
 * @param {Layouts} layouts
 * @param {LoggedTag} series Of a kind that is drawn.
 */
export function chartsOfTag(layouts, series) {
  if (isShared(layouts[series.kind])) {
    const whole = chartOf([series]);
    const parts = new Set(whole.uneven ? whole.lines.map(({ part }) => part) : []);
    return whole.uneven ? [...parts].map((part) => chartOf(inPart(series, part))) : [whole];
  }
  return series.holders.flatMap(({ run, part }) =>
    runsOf(run)
      .filter((folder) => folder.part === part.name)
      .map((folder) => chartOfFolder([series], { ...folder, slot: run.slot })),
  );
}

/**
 * The charts of the series that pass a test, which only kinds that are drawn may pass.
 *
 * @param {Layouts} layouts
 * @param {TaggedRun[]} runs
 * @param {(series: Tag) => boolean} test
 */
export function collectCharts(layouts, runs, test) {
  return sortTags([...indexTags(runs, test).values()]).flatMap((series) =>
    chartsOfTag(layouts, series),
  );
}

/**
 * What each pattern of dashes on a chart stands for. Empty if its lines are all alike.
 *
 * @param {Chart} chart
 */
export function keyOf({ lines }) {
  return [...groupBy(lines, ({ dash }) => dash)]
    .map(([dash, alike]) => ({
      dash,
      label: [...new Set(alike.map(({ label }) => label))].join(", "),
      tags: [...new Set(alike.map(({ tag }) => tag))],
    }))
    .filter(({ label }) => label)
    .sort((a, b) => a.dash - b.dash);
}
