// The runs or groups that are drawn, and their tags.

import { useMemo, useRef } from "preact/hooks";
import { chooseRuns, keep } from "../model/slots.js";
import { filterRuns, foldRuns, groupNamer, groupRuns } from "../model/runs.js";
import { gatherTrials } from "../model/trials.js";
import { useQuery } from "./query.js";
import { useServices, useView } from "./services.js";

/** @import { Tag } from "../api/types.js" */
/** @import { ShownRun, TaggedRun } from "../model/board.js" */
/** @import { Slots } from "../model/slots.js" */
/** @import { Entry, FoldedRun } from "../model/runs.js" */
/** @import { Trial } from "../model/trials.js" */
/** @import { Feed } from "../state/feed.js" */

/**
 * @typedef {object} Selection
 * @property {FoldedRun[]} runs All of them.
 * @property {Trial[]} trials
 * @property {boolean} grouped
 * @property {Entry[]} entries What there is to choose from: the runs, or their groups.
 * @property {Entry[]} listed Those that pass the filter.
 * @property {Slots} slots The user's choice, or else the page's.
 * @property {ShownRun[]} shown
 * @property {Map<string, number>} slotOf Each drawn run's slot, or that of its group.
 */

/**
 * @param {Feed} feed
 * @returns {Selection}
 */
export function useSelection({ runs: byName, status }) {
  const [view] = useView();
  const loading = Boolean(status?.loading);
  const previous = useRef(/** @type {Slots} */ ([]));
  const runs = useMemo(() => foldRuns([...byName.values()]), [byName]);
  const trials = useMemo(() => gatherTrials(runs), [runs]);

  const lists = useMemo(() => {
    const passing = filterRuns(runs, view.filter);
    const nameOf = groupNamer(view.group);
    const groups = nameOf && groupRuns(passing, nameOf);
    return { grouped: groups !== null, entries: groups ?? runs, listed: groups ?? passing };
  }, [runs, view.filter, view.group]);

  return useMemo(() => {
    /** @type {Entry[]} */
    const entries = lists.entries;
    const names = new Set(entries.map((entry) => entry.name));
    const slots = view.run
      ? keep(view.run, (name) => loading || names.has(name))
      : chooseRuns(previous.current, lists.listed);

    // The order in which runs load is chance, and must not decide their colours.
    previous.current = loading ? [] : slots;

    const shown = entries
      .filter((entry) => slots.includes(entry.name))
      .map((entry) => ({ ...entry, slot: slots.indexOf(entry.name) }));
    const slotOf = new Map(
      shown.flatMap((entry) => (entry.members ?? [entry]).map(({ name }) => [name, entry.slot])),
    );
    return { runs, trials, ...lists, slots, shown, slotOf };
  }, [view.run, lists, loading]);
}

/**
 * Adds each run's tags, asking only about the runs that changed.
 *
 * @param {ShownRun[]} runs
 */
export function useTaggedRuns(runs) {
  const { api } = useServices();
  const known = useRef(/** @type {Map<string, Tag[]>} */ (new Map()));

  /**
   * @param {AbortSignal} signal
   * @returns {Promise<TaggedRun[]>}
   */
  async function load(signal) {
    const keys = runs.map(({ stamp, folders }) => JSON.stringify([stamp, folders]));
    const tags = await Promise.all(
      runs.map((run, i) => known.current.get(keys[i]) ?? api.tags(run.folders, signal)),
    );
    known.current = new Map(keys.map((key, i) => [key, tags[i]]));
    return runs.map((run, i) => ({ ...run, tags: tags[i] }));
  }

  return useQuery(
    load,
    runs.map(({ name, slot, folders }) => [name, slot, folders]),
    runs.map((run) => [run.stamp, run.state]),
  );
}
