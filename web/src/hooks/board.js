// What the board asks for beside the charts' points: layouts, and the figures of series.

import { useQuery } from "./query.js";
import { useServices } from "./services.js";

/** @import { Chart, TaggedRun } from "../model/board.js" */
/** @import { Category } from "../model/custom.js" */

/** @type {Category[]} */
const NONE = [];

/**
 * The categories of custom scalars. Only the runs that list a layout are asked.
 *
 * @param {TaggedRun[]} tagged
 */
export function useCategories(tagged) {
  const { api } = useServices();
  const holders = tagged.flatMap(({ folders, tags }) => {
    const layout = tags.find(({ kind }) => kind === "layout");
    return layout ? { folders, points: layout.points } : [];
  });
  const folders = holders.flatMap((holder) => holder.folders);

  const { data } = useQuery(
    async (signal) => (folders.length > 0 ? api.layouts(folders, signal) : NONE),
    folders,
    holders.map(({ points }) => points),
  );
  return data ?? NONE;
}

/**
 * The figures of every series on a chart.
 *
 * @param {Chart} chart
 */
export function useSummaries({ kind, tags, lines, runs }) {
  const { api } = useServices();
  const questions = tags.map((tag) => ({
    tag,
    runs: lines.flatMap((line) => (line.tag === tag ? line.folders : [])),
  }));

  /** @param {AbortSignal} signal */
  async function load(signal) {
    const lists = await Promise.all(questions.map((one) => api.summaries(one, signal)));
    return lists.flat().filter((summary) => summary.kind === kind);
  }

  return useQuery(
    load,
    questions,
    runs.map(({ stamp }) => stamp),
  );
}
