// A trial that was resumed in a new folder. The server keeps folders apart, so the page applies the
// rule that holds for the files of one folder: a later series takes over from its first step.

import { runsOf, trialsOf } from "./runs.js";

/** @import { Line } from "./board.js" */
/** @import { Bucket, Curve } from "./traces.js" */

/**
 * Each series, with the step from which it is superseded. That of the newest is infinite.
 *
 * @template T
 * @param {T[]} all Of one tag in one part of a trial, oldest first.
 * @param {(series: T) => number | null | undefined} startOf
 */
export function takeovers(all, startOf) {
  const starts = all.map((series) => startOf(series) ?? Infinity);
  return all.map((series, i) => ({ series, until: Math.min(...starts.slice(i + 1)) }));
}

/** @param {Curve} curve In a zoom, the first step that matters there. */
export function firstStepOf({ buckets }) {
  return buckets[0]?.steps[0];
}

/**
 * A bucket that lies across the step goes with the superseded, as it may hold what was undone.
 *
 * @param {Bucket[]} buckets
 * @param {number} until
 */
export function cutAt(buckets, until) {
  return {
    standing: buckets.filter(({ steps }) => steps[1] < until),
    superseded: buckets.filter(({ steps }) => steps[1] >= until),
  };
}

/**
 * By folder, how many seconds after the first of its part it began. The server counts each
 * folder's relative time from zero.
 *
 * @param {Line[]} lines
 */
export function delaysOf(lines) {
  /** @type {Map<string, number>} */
  const delays = new Map();

  for (const { run, part } of lines) {
    for (const trial of trialsOf([run])) {
      const timed = runsOf(trial).filter((one) => one.part === part && one.first_time !== null);
      const origin = Math.min(...timed.map(({ first_time }) => Number(first_time)));
      timed.forEach(({ name, first_time }) => delays.set(name, Number(first_time) - origin));
    }
  }
  return delays;
}
