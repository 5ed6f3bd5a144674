// What the board is made from: the tags of the runs that are drawn, and their layouts.

import { useQuery } from "./query.js";
import { useServices } from "./services.js";

/** @import { TaggedRun } from "../model/board.js" */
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
