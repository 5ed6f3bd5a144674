// The trials or groups that are drawn, and their tags.

import { useMemo, useRef } from "preact/hooks";
import { tagLimit } from "../model/listing.js";
import { chooseRuns, keep, resolveSlots } from "../model/slots.js";
import { filterRuns } from "../model/filter.js";
import { groupKey, groupNamer, groupRuns } from "../model/groups.js";
import { foldRuns, partsOf, runsOf, withParts } from "../model/runs.js";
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
 * @typedef {object} Tagging
 * @property {TaggedRun[]} tagged Those of the entries whose tags have come.
 * @property {TaggedRun[]} answered The last answer, which may be about other entries. It keeps the
 *   controls in place, and must not be drawn.
 * @property {boolean} waiting For the tags of some entry.
 * @property {Error} [error] Why those have not come.
 */

/**
 * A trial with just the parts whose folders a link names, unless it names the trial itself.
 *
 * @param {Trial[]} trials
 * @param {string} name
 * @param {Slots} linked
 */
function namedParts(trials, name, linked) {
  const trial = linked.includes(name) ? undefined : trials.find((one) => one.name === name);
  return trial && withParts(trial, ({ folders }) => folders.some((one) => linked.includes(one)));
}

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
    const narrowed = new Map(passing.map((trial) => [trial.name, trial]));
    return {
      grouped: groups !== null,
      entries: groups ?? all.map((trial) => narrowed.get(trial.name) ?? trial),
      listed: groups ?? passing,
    };
  }, [all, view.filter, view.group]);

  const selection = useMemo(() => {
    /** @type {Entry[]} */
    const entries = lists.entries;
    const names = new Set(entries.map((entry) => entry.name));

    /** @param {string} name A link may name a trial's folder, or spell a group's value another way. */
    const find = (name) =>
      lists.grouped
        ? entries.find((group) => groupKey(group.name) === groupKey(name))
        : all.find(({ folders }) => folders.includes(name));
    const chosen = view.run && resolveSlots(view.run, find);
    const slots = chosen
      ? keep(chosen, (name) => loading || names.has(name))
      : chooseRuns(previous.current, lists.listed);

    // The order in which runs load is chance, and must not decide their colours.
    previous.current = loading ? [] : slots;

    const shown = entries
      .filter((entry) => slots.includes(entry.name))
      .map((entry) => ({
        ...((!lists.grouped && namedParts(all, entry.name, view.run ?? [])) || entry),
        slot: slots.indexOf(entry.name),
      }));
    const slotOf = new Map(
      shown.flatMap((entry) => runsOf(entry).map(({ name }) => [name, entry.slot])),
    );
    return { runs, trials, ...lists, slots, shown, slotOf };
  }, [view.run, lists, loading]);

  useChosenColours(selection.slots.map((name) => view.colour.get(name ?? "")));
  return selection;
}

/**
 * Whether drawing an entry as it was shows nothing that has been put away since.
 *
 * @param {ShownRun} old
 * @param {ShownRun[]} runs
 */
function isStillShown(old, runs) {
  const now = runs.find(({ name, slot }) => name === old.name && slot === old.slot);
  const folders = new Set(now?.folders);
  return old.folders.every((folder) => folders.has(folder));
}

/**
 * Adds the tags of each entry and of its parts, asking only about the entries that changed.
 *
 * @param {ShownRun[]} runs
 * @returns {Tagging}
 */
export function useTaggedRuns(runs) {
  const { api } = useServices();
  const top = tagLimit(useView()[0]);
  const known = useRef(/** @type {Map<string, {stamp: number, tags: Tag[]}>} */ (new Map()));

  /**
   * @param {AbortSignal} signal
   * @returns {Promise<(TaggedRun & {parts: (Part & {tags: Tag[]})[]})[]>}
   */
  async function load(signal) {
    const before = known.current;
    const now = new Map();

    /** @type {(stamp: number, part: Part) => Promise<Part & {tags: Tag[]}>} */
    async function withTags(stamp, part) {
      const key = JSON.stringify(part.folders);
      const last = before.get(key);
      const kept = top || !last?.tags[0]?.left_out ? last : undefined;
      const tags =
        kept?.stamp === stamp ? kept.tags : await api.tags(part.folders, signal, top, kept?.tags);
      now.set(key, { stamp, tags });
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

  const question = runs.map(({ name, slot, folders }) => [name, slot, folders]);
  const { data, stale, error } = useQuery(load, question, [
    top,
    runs.map((run) => [run.stamp, run.state]),
  ]);

  const tagged = useMemo(
    () => (data ?? []).filter((old) => !stale || isStillShown(old, runs)),
    [data, stale && JSON.stringify(question)],
  );
  const waiting = !data || Boolean(stale);
  return { tagged, answered: data ?? tagged, waiting, error: waiting ? error : undefined };
}
