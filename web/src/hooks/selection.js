// The runs that are drawn, and their tags.

import { useMemo, useRef } from "preact/hooks";
import { chooseRuns, keep } from "../model/selection.js";
import { useQuery } from "./query.js";
import { useServices, useView } from "./services.js";

/** @import { ShownRun, TaggedRun } from "../model/board.js" */
/** @import { Slots } from "../model/selection.js" */
/** @import { Feed } from "../state/feed.js" */

/**
 * The user's choice of runs, or else the page's.
 *
 * @param {Feed} feed
 */
export function useSlots({ runs, status }) {
  const [view] = useView();
  const previous = useRef(/** @type {Slots} */ ([]));

  return useMemo(() => {
    if (view.runs) {
      return status?.loading ? view.runs : keep(view.runs, (name) => runs.has(name));
    }

    // The order in which runs load is chance, and must not decide their colours.
    const slots = chooseRuns(previous.current, [...runs.values()]);
    previous.current = status?.loading ? [] : slots;
    return slots;
  }, [view.runs, runs, status]);
}

/**
 * Adds each run's tags, asking only about the runs that changed.
 *
 * @param {ShownRun[]} runs
 */
export function useTaggedRuns(runs) {
  const { api } = useServices();
  const known = useRef(/** @type {TaggedRun[]} */ ([]));

  /**
   * @param {ShownRun} run
   * @param {AbortSignal} signal
   */
  async function withTags(run, signal) {
    const same = known.current.find(({ name, stamp }) => name === run.name && stamp === run.stamp);
    return { ...run, tags: same?.tags ?? (await api.tags(run.name, signal)) };
  }

  const result = useQuery(
    (signal) => Promise.all(runs.map((run) => withTags(run, signal))),
    runs.map(({ name, slot }) => [name, slot]),
    runs.map((run) => run.stamp),
  );
  known.current = result.data ?? [];

  return result;
}
