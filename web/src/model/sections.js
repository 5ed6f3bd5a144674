// Lays the charts out in sections and groups, and folds away those that few people need.

import { chartOf, chartsOfTag, isOfMachine } from "./board.js";
import { chartId, inPart, isBookKeeping, parseChartId, sortTags } from "./board.js";
import { customCharts } from "./custom.js";
import { groupBy } from "./lists.js";
import { nameMatcher } from "./names.js";
import { chooseOverview } from "./overview.js";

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

/**
 * Groups take the order of their first charts. Tags with no prefix share a group.
 *
 * @param {string} title
 * @param {Chart[]} charts
 * @returns {Section}
 */
function byPrefix(title, charts) {
  const groups = groupBy(charts, ({ tag }) => tag.slice(0, Math.max(tag.indexOf("/"), 0)));
  return {
    title,
    groups: [...groups].map(([prefix, members]) => ({
      id: `${title.toLowerCase()}:${prefix}`,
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
  return [{ ...(custom ?? chartOf(logged)), id, key: id }];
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
 * The overview and the custom scalars, and then every tag that has no chart of its own up there.
 *
 * @param {Layouts} layouts
 * @param {Map<string, LoggedTag>} index
 * @param {Category[]} categories
 * @param {string[]} above The ids of the charts that are on top of the page already.
 */
function sectionsOfAll(layouts, index, categories, above) {
  const all = [...index.values()];
  const overview = chooseOverview(all.filter(({ tag }) => !isOfMachine(tag)));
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
        .flatMap((tags) => (tags.length > 1 ? chartOf(tags) : chartsOfTag(layouts, tags[0])))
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
 * @param {{search: string, pin: string[], chart: string[]}} view
 * @returns {Section[]}
 */
export function arrange(layouts, index, categories, { search, pin, chart }) {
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
        ...sectionsOfAll(layouts, index, categories, [...pin, ...chart]),
      ];

  return [named("Pinned", pin), ...rest]
    .map(({ title, groups }) => ({
      title,
      groups: groups.filter(({ charts }) => charts.length > 0),
    }))
    .filter(({ groups }) => groups.length > 0);
}
