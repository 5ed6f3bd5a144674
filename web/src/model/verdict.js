// Puts the server's health findings into few words, claiming no more than the files show.

import {
  formatCount,
  formatDuration,
  formatElapsed,
  formatInteger,
  formatRound,
  formatValue,
} from "./format.js";
import { groupBy } from "./lists.js";
import { runLabel } from "./names.js";
import { extentOf } from "./numbers.js";

/** @import { Finding, Run, RunState } from "../api/types.js" */
/** @import { Trial } from "./trials.js" */

/** @typedef {RunState | "crashed" | "noted"} Tone */

const JUST_NOW_S = 3;

const NOTHING_LOGGED = "Nothing has been logged yet";

/** From so many seconds left, they are told in hours, or in minutes. */
const LEFT_RESOLUTIONS = [
  [86400, 3600],
  [60, 60],
];

/** @type {Record<Tone, string>} */
export const TONE_MEANINGS = {
  diverged: "The training is broken",
  crashed: "The job failed or was killed",
  warning: "Has warnings",
  noted: "Not broken, but worth a look",
  ok: "No problems found",
};

/**
 * @param {Pick<Run, "active" | "outcome" | "last_time" | "last_step" | "machine_only">} run
 * @param {number} now In Unix seconds.
 */
export function describeActivity({ active, outcome, last_time, last_step, machine_only }, now) {
  if (outcome && !active) {
    const { kind, time } = outcome;
    return time === null || time > now ? kind : `${kind} ${formatDuration(now - time)} ago`;
  }
  if (machine_only) {
    return "the machine's figures";
  }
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
 * How far a run has come, and while it is active, how long it has left.
 *
 * @param {Pick<Run, "active" | "last_step" | "progress">} run
 */
export function describeProgress({ active, last_step, progress }) {
  const { total_steps: total, steps_per_second: speed, eta_seconds: eta } = progress;
  const goal = total ? ` of ${formatRound(total)}` : "";
  const pace = (/** @type {number} */ rate) =>
    rate < 1 ? `${formatValue(1 / rate, 2)} s/step` : `${formatValue(rate, 2)} steps/s`;

  return {
    step: last_step === null ? "" : `step ${formatInteger(last_step)}${goal}`,
    speed: active && speed ? pace(speed) : "",
    left: active && eta ? describeTimeLeft(eta) : "",
  };
}

/** @param {number} seconds */
function describeTimeLeft(seconds) {
  const resolution = LEFT_RESOLUTIONS.find(([from]) => seconds >= from)?.[1] ?? 1;
  return `${formatElapsed(Math.ceil(seconds / resolution) * resolution, 1)} left`;
}

/** @param {Finding} finding */
export function isCrash({ kind }) {
  return kind === "crashed";
}

/**
 * A run with a note is not plain "ok", and a crash is no mere warning, though those are their states.
 *
 * @param {Pick<Run, "state" | "findings" | "notes">} run
 * @returns {Tone}
 */
export function toneOf({ state, findings, notes }) {
  if (state === "warning" && findings.some(isCrash)) {
    return "crashed";
  }
  return state === "ok" && notes.length > 0 ? "noted" : state;
}

/** @param {Pick<Run, "last_step" | "machine_only">} run */
export function isEmpty({ last_step, machine_only }) {
  return last_step === null && !machine_only;
}

/**
 * Why it says little that no rule found anything in a run, if it does.
 *
 * @param {Pick<Run, "last_step" | "machine_only" | "lacks_loss">} run
 */
export function doubtOf(run) {
  if (isEmpty(run)) {
    return NOTHING_LOGGED;
  }
  return run.lacks_loss ? "No training loss was recognised" : "";
}

/**
 * Damage puts the rest of a story in doubt, so it is told whatever else is.
 *
 * @template {Finding} T
 * @param {T[]} told
 * @param {T[]} findings
 */
export function withDamage(told, findings) {
  const isDamage = (/** @type {T} */ { kind }) => kind === "damaged";
  return told.some(isDamage) ? told : told.concat(findings.find(isDamage) ?? []);
}

/**
 * Among the broken trials of one tone, puts the latest news first: those that were seen to break
 * last, then the active ones, then those that broke last by their logs.
 *
 * @param {Trial[]} troubled The worst tone first.
 * @param {(trial: Trial) => number} seenAt
 */
export function latestFirst(troubled, seenAt) {
  const brokeAt = (/** @type {Trial} */ { findings }) =>
    Number(findings.find((one) => one.severity === "error" || isCrash(one))?.time) || 0;

  return [...groupBy(troubled, toneOf)].flatMap(([tone, trials]) =>
    isBroken(tone)
      ? trials.sort(
          (a, b) =>
            seenAt(b) - seenAt(a) || Number(b.active) - Number(a.active) || brokeAt(b) - brokeAt(a),
        )
      : trials,
  );
}

/** @param {Tone} tone */
export function isBroken(tone) {
  return tone === "diverged" || tone === "crashed";
}

/**
 * The verdict on all trials together. They are called runs unless one of them has several.
 *
 * @param {Trial[]} trials
 * @returns {{tone: Tone, headline: string, detail: string}}
 */
export function summarize(trials) {
  const count = (/** @type {Tone} */ tone) => trials.filter((one) => toneOf(one) === tone).length;
  const [diverged, warned, noted] = [count("diverged"), count("warning"), count("noted")];
  const crashed = count("crashed");
  const active = trials.filter((trial) => trial.active);
  const ended = trials.filter((trial) => trial.outcome && !trial.active).length;
  const noun = trials.some((trial) => trial.runs.length > 1) ? "trial" : "run";

  /** @param {number} some */
  const share = (some) =>
    trials.length === 1
      ? "The run"
      : `${formatInteger(some)} of ${formatCount(trials.length, noun)}`;

  /** @type {(some: number, words: string) => string | false} */
  const tally = (some, words) => some > 0 && `${formatInteger(some)} ${words}`;

  const etas = active.flatMap(({ progress }) => progress.eta_seconds ?? []);
  const longest = etas.length === active.length && extentOf(etas)?.[1];
  const detail = [
    diverged > 0 && tally(crashed, "crashed"),
    diverged + crashed > 0 && tally(warned, "with warnings"),
    diverged + crashed + warned > 0 && tally(noted, "with notes"),
    tally(active.length, "active"),
    longest && `up to ${describeTimeLeft(longest)}`,
    tally(trials.length - active.length - ended, "quiet"),
    tally(ended, "ended"),
  ]
    .filter(Boolean)
    .join(" · ");

  if (diverged > 0) {
    return { tone: "diverged", headline: `${share(diverged)} diverged`, detail };
  }
  if (crashed > 0) {
    return { tone: "crashed", headline: `${share(crashed)} crashed`, detail };
  }
  if (warned > 0) {
    const verb = warned === 1 ? "has" : "have";
    return { tone: "warning", headline: `${share(warned)} ${verb} warnings`, detail };
  }
  if (noted > 0) {
    const verb = noted === 1 ? "is" : "are";
    return { tone: "noted", headline: `${share(noted)} ${verb} worth a look`, detail };
  }
  return {
    tone: "ok",
    headline: trials.every(isEmpty) ? NOTHING_LOGGED : TONE_MEANINGS.ok,
    detail,
  };
}

/**
 * A finding's message, for a line that has named its kind already.
 *
 * @param {Pick<Finding, "kind" | "message">} finding
 */
export function bareMessage({ kind, message }) {
  return message.startsWith(`${kind}: `) ? message.slice(kind.length + 2) : message;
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
 * Up to `limit` findings, in their order. One NaN usually takes hundreds of tags with it, so the
 * first finding of each step goes in before a second of any, and errors before warnings.
 *
 * @template {Finding} T
 * @param {T[]} findings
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
 * @param {Pick<Run, "name">[]} crashed
 */
export function describeTab(diverged, lost, logdirs, crashed = []) {
  /** @type {(word: string, runs: Pick<Run, "name">[]) => string | false} */
  const tell = (word, runs) =>
    runs.length > 0 &&
    `${word}: ${runs.length === 1 ? runLabel(runs[0].name, logdirs) : formatCount(runs.length, "run")}`;
  return [tell("Diverged", diverged), tell("Crashed", crashed), lost && "Offline"]
    .filter(Boolean)
    .join(" · ");
}
