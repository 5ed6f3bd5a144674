// The trials or groups that are drawn, and their tags.

import { useMemo, useRef } from "preact/hooks";
import { tagLimit } from "../model/listing.js";
import { chooseRuns, keep, slotsOfTrials } from "../model/slots.js";
import { filterRuns } from "../model/filter.js";
import { foldRuns, groupNamer, groupRuns, partsOf, runsOf } from "../model/runs.js";
import { gatherTrials, withoutBystanders } from "../model/trials.js";
import { useChosenColours } from "./palette.js";
import { useQuery } from "./query.js";
import { useServices, useView } from "./services.js";

/** @import { Tag } from "../api/types.js" */
/** @import { ShownRun, TaggedRun } from "../model/board.js" */
/** @import { Slots } from "../model/slots.js" */
/** @import { Entry, FoldedRun, Part } from "../model/runs.js" */
/** @import { Trial } from "../model/trials.js" */
/** @import { Feed } from "../state/feed.js" */

/**
 * @typedef {object} Selection
 * @property {FoldedRun[]} runs All of them.
 * @property {Trial[]} trials Those that the verdict counts.
 * @property {boolean} grouped
 * @property {Entry[]} entries What there is to choose from: the trials, or their groups.
 * @property {Entry[]} listed Those that pass the filter.
 * @property {Slots} slots The user's choice, or else the page's.
 * @property {ShownRun[]} shown
 * @property {Map<string, number>} slotOf By the name of each drawn run: its trial's or group's slot.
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
  const all = useMemo(() => gatherTrials(runs), [runs]);
  const trials = useMemo(() => withoutBystanders(all), [all]);

  const lists = useMemo(() => {
    const passing = filterRuns(all, view.filter);
    const nameOf = groupNamer(view.group);
    const groups = nameOf && groupRuns(passing, nameOf);
    return { grouped: groups !== null, entries: groups ?? all, listed: groups ?? passing };
  }, [all, view.filter, view.group]);

  const selection = useMemo(() => {
    /** @type {Entry[]} */
    const entries = lists.entries;
    const names = new Set(entries.map((entry) => entry.name));
    const chosen = view.run && (lists.grouped ? view.run : slotsOfTrials(view.run, all));
    const slots = chosen
      ? keep(chosen, (name) => loading || names.has(name))
      : chooseRuns(previous.current, lists.listed);

    // The order in which runs load is chance, and must not decide their colours.
    previous.current = loading ? [] : slots;

    const shown = entries
      .filter((entry) => slots.includes(entry.name))
      .map((entry) => ({ ...entry, slot: slots.indexOf(entry.name) }));
    const slotOf = new Map(
      shown.flatMap((entry) => runsOf(entry).map(({ name }) => [name, entry.slot])),
    );
    return { runs, trials, ...lists, slots, shown, slotOf };
  }, [view.run, lists, loading]);

  useChosenColours(selection.slots.map((name) => view.colour.get(name ?? "")));
  return selection;
}

/**
 * Adds the tags of each entry and of its parts, asking only about the entries that changed.
 *
 * @param {ShownRun[]} runs
 */
export function useTaggedRuns(runs) {
  const { api } = useServices();
  const top = tagLimit(useView()[0]);
  const known = useRef(/** @type {Map<string, Tag[]>} */ (new Map()));

  /**
   * @param {AbortSignal} signal
   * @returns {Promise<(TaggedRun & {parts: (Part & {tags: Tag[]})[]})[]>}
   */
  async function load(signal) {
    const before = known.current;
    const now = new Map();

    /** @type {(stamp: number, part: Part) => Promise<Part & {tags: Tag[]}>} */
    async function withTags(stamp, part) {
      const key = JSON.stringify([stamp, part.folders]);
      const kept = before.get(key);
      const suffices = kept && (top || !kept[0]?.left_out);
      const tags = suffices ? kept : await api.tags(part.folders, signal, top);
      now.set(key, tags);
      return { ...part, tags };
    }

    const tagged = await Promise.all(
      runs.map(async (run) => {
        const parts = await Promise.all(partsOf(run).map((part) => withTags(run.stamp, part)));
        return {
          ...run,
          parts,
          tags: parts.length > 1 ? parts.flatMap(({ tags }) => tags) : parts[0].tags,
        };
      }),
    );
    known.current = now;
    return tagged;
  }

  return useQuery(
    load,
    runs.map(({ name, slot, folders }) => [name, slot, folders]),
    [top, runs.map((run) => [run.stamp, run.state])],
  );
}
