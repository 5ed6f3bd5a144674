// TensorBoard's custom scalar layouts: the charts that a training asks for, in categories.

/**
 * @typedef {object} CustomChart
 * @property {string} title
 * @property {string[]} tags Regular expressions, which match from the start of a tag.
 * @property {{value: string, lower: string, upper: string}[]} margins Each is three exact tags.
 */

/** @typedef {{title: string, closed: boolean, charts: CustomChart[]}} Category */

/** @typedef {{layouts: {categories?: Category[]}[]}} LayoutSeries A bad layout has no categories. */

/**
 * Joins the newest layout of each series. Categories of one title become one, and equal charts
 * come once.
 *
 * @param {LayoutSeries[]} series
 * @returns {Category[]}
 */
export function mergeLayouts(series) {
  /** @type {Map<string, {closed: boolean, charts: Map<string, CustomChart>}>} */
  const byTitle = new Map();

  const categories = series.flatMap(({ layouts }) => layouts.at(-1)?.categories ?? []);
  for (const { title, closed, charts } of categories) {
    const merged = byTitle.get(title) ?? { closed, charts: new Map() };
    charts.forEach((chart) => merged.charts.set(JSON.stringify(chart), chart));
    byTitle.set(title, merged);
  }

  return [...byTitle].map(([title, { closed, charts }]) => ({
    title,
    closed,
    charts: [...charts.values()],
  }));
}
