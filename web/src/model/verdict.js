// Puts the server's health findings into few words, claiming no more than the files show.

import { formatCount, formatDuration, formatInteger } from "./format.js";
import { groupBy } from "./lists.js";
import { runLabel } from "./names.js";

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
export function runsWithFindings(runs) {
  return runs
    .filter((run) => run.findings.length > 0)
    .sort(
      (a, b) =>
        Number(b.state === "diverged") - Number(a.state === "diverged") ||
        Number(b.active) - Number(a.active),
    );
}

/**
 * Whether a run's later values may be far out of its usual range.
 *
 * @param {Run} run
 */
export function isTroubled({ state, findings }) {
  return state === "diverged" || findings.some((finding) => finding.kind === "exploding");
}

/**
 * What to say first of a run with findings, and the tags that went wrong in the same step.
 *
 * @param {Pick<Run, "first" | "findings">} run
 */
export function leadFinding({ first, findings }) {
  const same = (/** @type {Finding} */ f) => f.tag === first?.tag && f.message === first?.message;
  const lead = findings.find(same) ?? findings[0];
  const others = findings.filter((f) => f !== lead && f.kind === lead.kind && f.step === lead.step);
  return { lead, others: others.flatMap((finding) => finding.tag ?? []) };
}

/**
 * Up to `limit` findings, in their order. One NaN usually takes hundreds of tags with it, so the
 * first finding of each step goes in before a second of any, and errors before warnings.
 *
 * @param {Finding[]} findings
 * @param {number} limit
 */
export function pickFindings(findings, limit) {
  const moments = groupBy(findings, ({ kind, step }) => `${kind} ${step}`);
  const ranked = [...moments.values()]
    .flatMap((moment) => moment.map((finding, place) => ({ finding, place })))
    .sort(
      (a, b) =>
        Number(b.finding.severity === "error") - Number(a.finding.severity === "error") ||
        a.place - b.place,
    );

  const picked = new Set(ranked.slice(0, limit).map(({ finding }) => finding));
  return findings.filter((finding) => picked.has(finding));
}

/**
 * What the browser tab says before the page's name, if anything.
 *
 * @param {Pick<Run, "name">[]} diverged
 * @param {boolean} lost
 * @param {string[]} logdirs
 */
export function describeTab(diverged, lost, logdirs) {
  const who =
    diverged.length === 1
      ? runLabel(diverged[0].name, logdirs)
      : formatCount(diverged.length, "run");
  return [diverged.length > 0 && `Diverged: ${who}`, lost && "Offline"].filter(Boolean).join(" · ");
}
