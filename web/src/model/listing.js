// How many of a run's tags the page lists. Listing 200,000 takes seconds, so that waits to be asked.

/** @import { TaggedRun } from "./board.js" */

const TOP_TAGS = 2000;

/** In the URL's `opened`, it asks for every tag. */
export const ALL_TAGS = "all-tags";

/**
 * The most tags to list of each run, unless the view can be about any of them.
 *
 * @param {{search: string, opened: string[], pin: string[], chart: string[]}} view
 */
export function tagLimit({ search, opened, pin, chart }) {
  const wantsAll = search || opened.includes(ALL_TAGS) || pin.length + chart.length > 0;
  return wantsAll ? undefined : TOP_TAGS;
}

/**
 * How many series the limit has left out.
 *
 * @param {TaggedRun[]} runs
 */
export function countUnlisted(runs) {
  return runs
    .flatMap(({ parts }) => parts)
    .reduce((sum, { tags }) => sum + (tags[0]?.left_out ?? 0), 0);
}
