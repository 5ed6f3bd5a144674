// Lists the tags of runs. A list that is asked for again costs only what has changed.

import { answerOf, listAll, queriesFor } from "./request.js";

/** @import { Tag } from "./types.js" */

/** @type {WeakMap<Tag[], number>} Where the server stood when it gave each list. */
const cursors = new WeakMap();

/** @param {Tag} series */
function keyOf({ kind, tag }) {
  return `${kind} ${tag}`;
}

/**
 * @param {Tag[]} tags
 * @param {Tag[]} grown Their figures leave out the runs in which they have not grown.
 */
function withGrowth(tags, grown) {
  const byKey = new Map(grown.map((one) => [keyOf(one), one]));

  return tags.map((old) => {
    const now = byKey.get(keyOf(old));
    const higher = (/** @type {"points" | "last_step"} */ field) =>
      Math.max(Number(old[field]), Number(now?.[field]));
    return now ? { ...old, points: higher("points"), last_step: higher("last_step") } : old;
  });
}

/**
 * @param {string[]} runs
 * @param {AbortSignal} signal
 * @param {number} [top] The most tags wanted of each run, if it has more.
 * @param {Tag[]} [earlier] What this gave for the same runs, if that had tags enough.
 * @returns {Promise<Tag[]>} A tag may come more than once.
 */
export async function listTags(runs, signal, top, earlier = []) {
  const queries = queriesFor({ runs }, { top });
  if (queries.length !== 1) {
    return listAll("tags", queries, signal);
  }

  const reply = await answerOf("tags", { ...queries[0], since: cursors.get(earlier) ?? 0 }, signal);
  if (!reply) {
    return [];
  }

  const { cursor, left_out } = reply;
  const tags = reply.changes_only
    ? withGrowth(earlier, reply.tags)
    : reply.tags.map((/** @type {Tag} */ one) => ({ ...one, left_out, listed: cursor }));
  cursors.set(tags, cursor);
  return tags;
}
