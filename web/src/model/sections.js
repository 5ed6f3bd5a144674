// Lays the charts out in sections and groups, and folds away those that few people need.

import { chartOf, chartsOfTag, fillCharts, inPart } from "./board.js";
import { customCharts } from "./custom.js";
import { chartId, parseChartId } from "./ids.js";
import { groupBy } from "./lists.js";
import { nameMatcher } from "./names.js";
import { chooseOverview } from "./overview.js";
import { isBookKeeping, isOfMachine, sortTags } from "./tags.js";

/** @import { Chart, Layouts, LoggedTag } from "./board.js" */
/** @import { Category } from "./custom.js" */

/**
 * @typedef {object} ChartGroup
 * @property {string} id
 * @property {string} prefix Or some other name for it.
 * @property {Chart[]} charts
 * @property {boolean} [folded] Until the user opens it.
 */

/** @typedef {{title: string, groups: ChartGroup[]}} Section */

export const OVERVIEW = "Overview";

/** The group that has a chart for each tag that shares one in the overview. */
const APART = "overview, tag by tag";

/** With more runs than this, two tags on one chart are hard to read, and are shown apart too. */
const FEW_RUNS = 3;

/** @param {LoggedTag} series */
const isCrowded = ({ holders }) => holders.length > FEW_RUNS;

/** @type {(title: string, charts: Chart[]) => Section} */
const plain = (title, charts) => ({ title, groups: [{ id: title, prefix: "", charts }] });

/** @param {{tag: string}} series */
const prefixOf = ({ tag }) => tag.slice(0, Math.max(tag.indexOf("/"), 0));

/** @type {(title: string, prefix: string) => string} */
const groupId = (title, prefix) => `${title.toLowerCase()}:${prefix}`;

/**
 * Groups take the order of their first charts. Tags with no prefix share a group.
 *
 * @param {string} title
 * @param {Chart[]} charts
 * @returns {Section}
 */
function byPrefix(title, charts) {
  const groups = groupBy(charts, prefixOf);
  return {
    title,
    groups: [...groups].map(([prefix, members]) => ({
      id: groupId(title, prefix),
      prefix,
      charts: members,
    })),
  };
}

/**
 * @param {Layouts} layouts
 * @param {LoggedTag} series
 */
function isSingle(layouts, { kind, tag, points }) {
  return Boolean(layouts[kind].numeric) && points === 1 && !isOfMachine(tag);
}

/** @type {(layouts: Layouts, series: LoggedTag) => Chart[]} */
const cardsOf = (layouts, series) =>
  isSingle(layouts, series)
    ? [{ ...chartOf([series]), single: true }]
    : chartsOfTag(layouts, series);

/**
 * A chart of several tags, which is not called after their stem if that is another tag's name.
 *
 * @param {LoggedTag[]} tags
 * @param {Map<string, LoggedTag>} index
 * @returns {Chart}
 */
function combinedChart(tags, index) {
  const chart = chartOf(tags);
  const { kind, title } = chart;
  const taken = index.has(chartId({ kind, tag: title })) && !chart.tags.includes(title);
  return taken ? { ...chart, title: chart.tags.join(", ") } : chart;
}

/**
 * The charts that an id names, if any of its tags has been logged.
 *
 * @param {Layouts} layouts
 * @param {Map<string, LoggedTag>} index
 * @param {Category[]} categories
 * @param {string} id
 * @returns {Chart[]}
 */
export function chartsById(layouts, index, categories, id) {
  const named = parseChartId(layouts, id, index);
  const logged = named.flatMap((series) => {
    const found = index.get(chartId(series));
    return found ? inPart(found, series.part) : [];
  });
  if (logged.length === 0) {
    return [];
  }
  if (named.length === 1) {
    const [series] = logged;
    const isCurve = layouts[series.kind].numeric && !isSingle(layouts, series);
    return isCurve ? [chartOf(logged)] : cardsOf(layouts, series);
  }

  const custom = categories
    .flatMap((category) => customCharts(category, index))
    .find((chart) => chart.id === id);
  const [fitting, ...others] = fillCharts(logged);
  const omitted = others.flat().map(({ tag }) => tag);
  return [{ ...(custom ?? { ...combinedChart(fitting, index), omitted }), id, key: id }];
}

/**
 * A section for each kind, and others for single values and for the machine.
 *
 * @param {Layouts} layouts
 * @param {LoggedTag[]} tags
 * @param {(series: LoggedTag) => string} foldedIn The name of the folded group for a tag, or "".
 */
function sectionsByKind(layouts, tags, foldedIn) {
  const { section: first } = Object.values(layouts)[0];
  const titles = [first, "Single values", ...Object.values(layouts).map(({ section }) => section)];

  const byTitle = groupBy(sortTags(tags), (series) => {
    const { section, numeric } = layouts[series.kind];
    if (numeric && isOfMachine(series.tag)) {
      return "Machine";
    }
    return isSingle(layouts, series) && !foldedIn(series) ? "Single values" : section;
  });

  return [...new Set([...titles, "Machine"])].map((title) => {
    const byFold = groupBy(byTitle.get(title) ?? [], title === first ? foldedIn : () => "");
    const cards = (/** @type {string} */ name) =>
      (byFold.get(name) ?? [])
        .flatMap((series) => cardsOf(layouts, series))
        .sort((a, b) => Number(a.single ?? 0) - Number(b.single ?? 0));

    const { groups } = (title === "Single values" ? plain : byPrefix)(title, cards(""));
    const folded = [...byFold.keys()].filter(Boolean).map((name) => ({
      id: name.replace(/\W+/g, "-"),
      prefix: name,
      charts: cards(name),
      folded: name !== APART || !byFold.get(name)?.some(isCrowded),
    }));
    return { title, groups: [...groups, ...folded] };
  });
}

/**
 * A link may fold a group all of whose tags are in the overview. Those then stay in their group.
 *
 * @param {Layouts} layouts
 * @param {LoggedTag[]} all
 * @param {string[]} closed
 */
function unfoldedOverview(layouts, all, closed) {
  const overview = chooseOverview(all.filter(({ tag }) => !isOfMachine(tag)));
  const chosen = overview.flat();
  const groupOf = (/** @type {LoggedTag} */ series) =>
    groupId(layouts[series.kind].section, prefixOf(series));

  const emptied = closed.filter((id) =>
    all.every((series) => groupOf(series) !== id || chosen.includes(series)),
  );
  return overview.filter((tags) => !tags.every((series) => emptied.includes(groupOf(series))));
}

/**
 * The overview and the custom scalars, and then every tag that has no chart of its own up there.
 *
 * @param {Layouts} layouts
 * @param {Map<string, LoggedTag>} index
 * @param {Category[]} categories
 * @param {string[]} above The ids of the charts that are on top of the page already.
 * @param {string[]} closed
 */
function sectionsOfAll(layouts, index, categories, above, closed) {
  const all = [...index.values()];
  const overview = unfoldedOverview(layouts, all, closed);
  const alone = new Set(overview.filter((tags) => tags.length === 1).flat());
  const paired = new Set(overview.flat());

  const hasMore = all.some((series) => layouts[series.kind].numeric && !isBookKeeping(series));

  /** @param {LoggedTag} series */
  function foldedIn(series) {
    if (paired.has(series)) {
      return APART;
    }
    return hasMore && isBookKeeping(series) ? "book-keeping" : "";
  }

  const custom = categories.map((category) => ({
    id: `custom:${category.title}`,
    prefix: category.title,
    charts: customCharts(category, index),
    folded: category.closed,
  }));

  return [
    plain(
      OVERVIEW,
      overview
        .flatMap((tags) =>
          tags.length > 1 ? combinedChart(tags, index) : chartsOfTag(layouts, tags[0]),
        )
        .filter(({ id }) => !above.includes(id)),
    ),
    { title: "Custom scalars", groups: custom },
    ...sectionsByKind(
      layouts,
      all.filter((series) => !alone.has(series)),
      foldedIn,
    ),
  ];
}

/**
 * The sections that have charts. A search shows just its matches, below the pinned charts.
 *
 * @param {Layouts} layouts
 * @param {Map<string, LoggedTag>} index
 * @param {Category[]} categories
 * @param {{search: string, pin: string[], chart: string[], closed: string[]}} view
 * @returns {Section[]}
 */
export function arrange(layouts, index, categories, { search, pin, chart, closed }) {
  /** @type {(title: string, ids: string[]) => Section} */
  const named = (title, ids) =>
    plain(
      title,
      ids.flatMap((id) => chartsById(layouts, index, categories, id)),
    );

  const matches = nameMatcher(search);
  const rest = search.trim()
    ? sectionsByKind(
        layouts,
        [...index.values()].filter(({ tag }) => matches(tag)),
        () => "",
      )
    : [
        named(
          "Your charts",
          chart.filter((id) => !pin.includes(id)),
        ),
        ...sectionsOfAll(layouts, index, categories, [...pin, ...chart], closed),
      ];

  return [named("Pinned", pin), ...rest]
    .map(({ title, groups }) => ({
      title,
      groups: groups.filter(({ charts }) => charts.length > 0),
    }))
    .filter(({ groups }) => groups.length > 0);
}
