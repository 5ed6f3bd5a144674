// Puts the server's health findings into few words, claiming no more than the files show.

import { formatCount, formatDuration, formatInteger } from "./format.js";

/** @import { Finding, Run, RunState } from "../api/types.js" */

const JUST_NOW_S = 3;

/** @type {Record<RunState, string>} */
export const STATE_MEANINGS = {
  diverged: "A series ends in non-finite values",
  warning: "Has warnings",
  ok: "No non-finite values seen",
};

/**
 * @param {Pick<Run, "active" | "last_time" | "last_step">} run
 * @param {number} now In Unix seconds.
 */
export function describeActivity({ active, last_time, last_step }, now) {
  if (last_time === null) {
    return last_step === null ? "nothing logged" : "quiet";
  }

  const age = now - last_time;
  if (active) {
    return age < JUST_NOW_S ? "active now" : `active ${formatDuration(age)} ago`;
  }
  return age < 0 ? "quiet" : `quiet for ${formatDuration(age)}`;
}

/**
 * The verdict on all runs together.
 *
 * @param {Run[]} runs
 * @returns {{state: RunState, headline: string, detail: string}}
 */
export function summarize(runs) {
  const diverged = runs.filter((run) => run.state === "diverged").length;
  const warned = runs.filter((run) => run.state === "warning").length;
  const active = runs.filter((run) => run.active).length;

  /** @param {number} count */
  const share = (count) =>
    runs.length === 1 ? "The run" : `${formatInteger(count)} of ${formatCount(runs.length, "run")}`;

  /** @type {(count: number, word: string) => string} */
  const tally = (count, word) => (runs.length === 1 ? word : `${formatInteger(count)} ${word}`);

  const detail = [
    diverged > 0 && warned > 0 && `${formatInteger(warned)} with warnings`,
    active > 0 && tally(active, "active"),
    active < runs.length && tally(runs.length - active, "quiet"),
  ]
    .filter(Boolean)
    .join(" · ");

  if (diverged > 0) {
    return { state: "diverged", headline: `${share(diverged)} diverged`, detail };
  }
  if (warned > 0) {
    const verb = warned === 1 ? "has" : "have";
    return { state: "warning", headline: `${share(warned)} ${verb} warnings`, detail };
  }
  return { state: "ok", headline: STATE_MEANINGS.ok, detail };
}

/**
 * The runs with something to report, diverged ones first, and of each kind the active ones.
 *
 * @template {Run} T
 * @param {T[]} runs
 */
export function troubledRuns(runs) {
  return runs
    .filter((run) => run.state !== "ok")
    .sort(
      (a, b) =>
        Number(b.state === "diverged") - Number(a.state === "diverged") ||
        Number(b.active) - Number(a.active),
    );
}

/**
 * @typedef {object} Moment The findings that began at one step.
 * @property {Finding} lead
 * @property {Finding[]} others
 * @property {boolean} first Whether `lead` is what broke first.
 */

/**
 * Folds findings into moments, as one NaN usually takes hundreds of tags with it in a step. The
 * moment that broke first leads, and the rest stay in time order.
 *
 * @param {Pick<Run, "first" | "findings">} run
 * @returns {Moment[]}
 */
export function foldFindings({ first, findings }) {
  /** @type {Map<string, Moment>} */
  const moments = new Map();
  const isFirst = (/** @type {Finding} */ finding) =>
    first !== null && finding.tag === first.tag && finding.message === first.message;

  for (const finding of [...findings.filter(isFirst), ...findings.filter((f) => !isFirst(f))]) {
    const key = `${finding.kind} ${finding.step}`;
    const moment = moments.get(key);
    if (moment) {
      moment.others.push(finding);
    } else {
      moments.set(key, { lead: finding, others: [], first: isFirst(finding) });
    }
  }
  return [...moments.values()];
}
