// Which runs are drawn. Each sits in a numbered slot that fixes its colour, and keeps that slot
// while others come and go.

/** @import { Run } from "../api/types.js" */

/** @typedef {(string | null)[]} Slots A run's name, or null for a free slot. */

export const MAX_SHOWN = 24;

/** So many of the colours are easy to tell apart. */
export const COLOURS = 8;

/**
 * Adds runs to the first free slots, as far as there is room.
 *
 * @param {Slots} slots
 * @param {string[]} names
 */
export function show(slots, names) {
  const next = [...slots];

  for (const name of names) {
    const slot = next.includes(null) ? next.indexOf(null) : next.length;
    if (slot < MAX_SHOWN && !next.includes(name)) {
      next[slot] = name;
    }
  }
  return next;
}

/**
 * Frees the slots of the runs that fail `test`.
 *
 * @param {Slots} slots
 * @param {(name: string) => boolean} test
 */
export function keep(slots, test) {
  const next = slots.map((name) => (name !== null && test(name) ? name : null));
  return next.slice(0, next.findLastIndex((name) => name !== null) + 1);
}

/**
 * One run alone, in the slot that it has.
 *
 * @param {Slots} slots
 * @param {string} name
 */
export function only(slots, name) {
  const kept = keep(slots, (other) => other === name);
  return show(kept, [name]);
}

/**
 * Names that stand for one entry become its name, in the first of their slots.
 *
 * @param {Slots} slots
 * @param {(name: string) => {name: string} | undefined} find
 * @returns {Slots}
 */
export function resolveSlots(slots, find) {
  const names = slots.map((name) => name && (find(name)?.name ?? name));
  return names.map((name, slot) => (names.indexOf(name) === slot ? name : null));
}

/**
 * By start time, not last write, or live runs would keep trading places.
 *
 * @param {Run} a
 * @param {Run} b
 */
function byInterest(a, b) {
  return (
    Number(b.active) - Number(a.active) ||
    Number(b.state === "diverged") - Number(a.state === "diverged") ||
    (b.first_time ?? 0) - (a.first_time ?? 0)
  );
}

/**
 * The page's own choice: every run if they fit, else a few, active runs
 * first, then diverged ones, then the newest.
 *
 * @param {Slots} previous
 * @param {Run[]} runs In name order.
 */
export function chooseRuns(previous, runs) {
  const wanted = new Set(
    runs.length <= MAX_SHOWN ? runs : [...runs].sort(byInterest).slice(0, COLOURS),
  );

  const names = runs.filter((run) => wanted.has(run)).map((run) => run.name);
  const kept = keep(previous, (name) => names.includes(name));
  return show(kept, names);
}
