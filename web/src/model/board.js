// What a chart is, and how one is made from the tags that the runs have logged.

import { PATTERN_COUNT } from "./dashes.js";
import { chartId, combinedId } from "./ids.js";
import { groupBy } from "./lists.js";
import { stemOf } from "./metrics.js";
import { isTraining, runsOf, trialsOf } from "./runs.js";
import { sortTags, stepsAlike } from "./tags.js";

/** @import { Kind, Tag } from "../api/types.js" */
/** @import { Entry, Part } from "./runs.js" */

/** @typedef {Entry & {slot: number}} ShownRun */
/** @typedef {ShownRun & {tags: Tag[], parts: (Part & {tags: Tag[]})[]}} TaggedRun */

/** @typedef {{run: ShownRun, part: Part, lastStep?: number, listed?: number}} Holder Of a tag. */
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
 * @property {Tag["listed"]} [listed]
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
 * @property {string[]} [omitted] The tags in its id for which no pattern of dashes is left.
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

/** @param {KindLayout} layout Whether all runs are on one chart of that kind. */
export function isShared({ numeric, overlaid }) {
  return Boolean(numeric || overlaid);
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
          logged.holders.push({ run, part, lastStep: series.last_step, listed: series.listed });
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

/** @param {Holder[]} holders Of one run. One that is still at step 0 tells nothing. */
function endTogether(holders) {
  return stepsAlike(holders.flatMap(({ lastStep }) => lastStep || []));
}

/**
 * The holders of each run that has several.
 *
 * @param {LoggedTag[]} tags
 */
function rivalsByRun(tags) {
  const holders = tags.flatMap((series) => series.holders);
  return [...groupBy(holders, ({ run }) => run).values()].filter((some) => some.length > 1);
}

/**
 * Whether a run's lines count their steps alike, going by the run that has come furthest. In a short
 * one, an evaluation may simply be overdue.
 *
 * @param {LoggedTag[]} tags
 */
export function stepsAgree(tags) {
  const reach = (/** @type {Holder[]} */ some) => Math.max(...some.map((one) => one.lastStep ?? 0));
  const furthest = rivalsByRun(tags)
    .filter((some) => some.filter(({ lastStep }) => lastStep !== 0).length > 1)
    .sort((a, b) => reach(b) - reach(a))[0];
  return furthest !== undefined && endTogether(furthest);
}

/** @param {LoggedTag} series Whether a run has it in several parts, or is drawn with only some. */
function namesParts({ holders }) {
  return holders.some(
    ({ run }, i) => run === holders[i - 1]?.run || trialsOf([run]).some(({ only }) => only),
  );
}

/** @param {LoggedTag[]} tags Whether each of their lines can have a pattern of dashes to itself. */
export function fitOneChart(tags) {
  const labels = tags.map((series) =>
    namesParts(series) ? new Set(series.holders.map(({ part }) => part.name)).size : 1,
  );
  return labels.reduce((a, b) => a + b, 0) <= PATTERN_COUNT;
}

/**
 * Tags in their order, in as few lists as fit a chart each.
 *
 * @param {LoggedTag[]} tags
 */
export function fillCharts(tags) {
  /** @type {LoggedTag[][]} */
  const lists = [];
  for (const series of tags) {
    const last = lists.at(-1);
    if (last && fitOneChart([...last, series])) {
      last.push(series);
    } else {
      lists.push([series]);
    }
  }
  return lists;
}

/**
 * Each tag has its own dashes, and so has each part, where a run has a tag in several. One tag
 * may have more parts than there are patterns, and then the key says which share one.
 *
 * @param {LoggedTag[]} tags
 * @returns {Line[]}
 */
function linesOf(tags) {
  const lines = tags.flatMap((series) => {
    const { tag, better, holders } = series;
    const hasParts = namesParts(series);
    const labelOf = (/** @type {Part} */ { name }) =>
      [(tags.length > 1 || (hasParts && !name)) && tag, hasParts && name].filter(Boolean).join(" ");

    return holders
      .map(({ run, part, listed }) => ({
        run,
        listed,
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
    .map((line) => ({ ...line, dash: labels.indexOf(line.label) % PATTERN_COUNT }))
    .sort((a, b) => a.run.slot - b.run.slot);
}

/** @param {string} part Training has the solid line, whichever run comes first. */
function partOrder(part) {
  return Number(part !== "" && !isTraining(part));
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
  const id = combinedId(kind, tags, part);
  const isOneThing = tags.length > 1 && new Set(tags.map(stemOf)).size === 1;
  const runs = [...new Set(logged.flatMap(({ holders }) => holders.map(({ run }) => run)))];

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
    uneven: !rivalsByRun(logged).every(endTogether),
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
    const parts = [...new Set(whole.lines.map(({ part }) => part))];
    return whole.uneven && !stepsAgree([series])
      ? parts.map((part) => chartOf(inPart(series, part)))
      : [whole];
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
