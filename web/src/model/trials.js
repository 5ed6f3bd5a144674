// Gathers the runs of each trial, and puts their findings and notes in the order of one story.

import { groupBy } from "./lists.js";
import { combine } from "./runs.js";
import { isCrash, toneOf } from "./verdict.js";

/** @import { Finding } from "../api/types.js" */
/** @import { FoldedRun } from "./runs.js" */

/** @typedef {Finding & {run: FoldedRun}} Placed A finding or note, with the run that has its tag. */

/** @typedef {import("./runs.js").Trial} Trial */

/**
 * @typedef {object} Story
 * @property {Placed[]} told The lead, which is never missing, and then what else is worth a line.
 * @property {string[]} others The tags that went wrong in the lead's way, in the same step.
 * @property {Placed[]} findings All of them, in order.
 */

const WORST_FIRST = ["diverged", "crashed", "warning", "noted"];

/**
 * A folder that has only a job's record is no training, beside those that the job wrote.
 *
 * @param {Pick<FoldedRun, "machine_only" | "outcome" | "findings">} run
 */
export function isBystander({ machine_only, outcome, findings }) {
  return machine_only && !outcome && findings.length === 0;
}

/**
 * @template {FoldedRun} T
 * @param {T[]} runs
 * @returns {T[]} All of them, if none is a training.
 */
export function withoutBystanders(runs) {
  const trainings = runs.filter((run) => !isBystander(run));
  return trainings.length > 0 ? trainings : runs;
}

/**
 * @param {FoldedRun[]} runs
 * @returns {Trial[]} Folders that have only a job's record too.
 */
export function gatherTrials(runs) {
  return [...groupBy(runs, (run) => run.trial)].map(([name, members]) => {
    if (members.length === 1) {
      return { ...members[0], runs: members };
    }

    // The runs may count steps differently, so one of them speaks for the progress of all.
    const logs = withoutBystanders(members);
    const { progress, last_step } =
      logs.find((run) => run.progress.eta_seconds !== null) ??
      logs.reduce((a, b) => ((b.last_step ?? -1) > (a.last_step ?? -1) ? b : a));
    const { restarts } = logs.reduce((a, b) => (b.restarts.length > a.restarts.length ? b : a));
    const { folders, stamp } = combine(members);
    return { ...combine(logs), name, runs: members, folders, stamp, progress, last_step, restarts };
  });
}

/**
 * What tells a run from the others of its trial, such as "validation". Empty if it is the trial.
 *
 * @param {Trial} trial
 * @param {FoldedRun} run
 */
export function nameWithin(trial, { name }) {
  return name === trial.name ? "" : name.slice(name.lastIndexOf("/") + 1);
}

/**
 * The trials with something to report: the worst first, and of each kind the active ones.
 *
 * @param {Trial[]} trials
 */
export function troubledTrials(trials) {
  const rank = (/** @type {Trial} */ trial) => WORST_FIRST.indexOf(toneOf(trial));
  return trials
    .filter(({ findings, notes }) => findings.length + notes.length > 0)
    .sort((a, b) => rank(a) - rank(b) || Number(b.active) - Number(a.active));
}

/**
 * The findings of all runs by their time. The server's order holds within a run.
 *
 * @param {FoldedRun[]} runs
 * @returns {Placed[]}
 */
function mergeFindings(runs) {
  const timed = runs.flatMap((run) => {
    let latest = 0;
    return run.findings.map((finding) => {
      latest = Math.max(latest, Number(finding.time) || 0);
      return { finding: { ...finding, run }, latest };
    });
  });
  return timed.sort((a, b) => a.latest - b.latest).map(({ finding }) => finding);
}

/** @param {Placed} finding Whether it is the error that its run names as the first. */
function isFirst({ kind, tag, message, run: { first } }) {
  return first?.kind === kind && first.tag === tag && first.message === message;
}

/**
 * One finding speaks for all, since the others mostly follow from it. The server marks the lead by
 * giving it advice. Failing that, an error leads, then a note, then a warning. A crash is always told,
 * and only an error goes before it.
 *
 * @param {Trial} trial One with a finding or a note.
 * @returns {Story}
 */
export function storyOf({ runs }) {
  const findings = mergeFindings(runs);
  const notes = runs.flatMap((run) => run.notes.map((note) => ({ ...note, run })));

  const errors = findings.filter(({ severity }) => severity === "error");
  const crash = findings.find(isCrash);
  const rivals = errors.length > 0 ? errors : findings.filter((one) => !isCrash(one));
  const main = rivals.find(({ advice }) => advice) ?? rivals.find(isFirst) ?? rivals[0];

  const rank = (/** @type {Placed} */ { kind, severity, advice }) =>
    severity === "error" || kind === "crashed" ? 0 : advice ? 1 : severity ? 3 : 2;
  const told = [main, crash, ...notes]
    .flatMap((one) => one ?? [])
    .sort((a, b) => rank(a) - rank(b));

  // A cause is also the evidence for its effect, and is told once.
  for (const note of notes) {
    note.evidence = note.evidence?.filter(
      ({ tag, message }) => !told.some((line) => line.tag === tag && line.message === message),
    );
  }

  if (crash && main) {
    crash.evidence = crash.evidence?.filter(({ tag }) => tag !== main.tag);
  }

  const alike = findings.filter((f) => f !== main && f.kind === main?.kind && f.step === main.step);
  return { told, others: alike.flatMap(({ tag }) => tag ?? []), findings };
}
