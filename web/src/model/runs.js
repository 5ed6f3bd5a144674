// Turns the server's runs, which are folders, into what people pick and compare.

import { formatCount } from "./format.js";
import { groupBy } from "./lists.js";
import { extentOf } from "./numbers.js";

/** @import { Run, RunState, XAxis } from "../api/types.js" */

/**
 * A run's `stamp` changes whenever its data may have, so whatever is drawn from it can tell.
 *
 * @typedef {Run & {stamp: number}} LiveRun
 */

/**
 * A run with its `add_hparams` subfolders. `part` is what it is to its trial, such as "validation".
 *
 * @typedef {LiveRun & {folders: string[], part: string}} FoldedRun
 */

/**
 * One training. With one run, it has that name. If the view leaves out some of its parts, `only`
 * names the others.
 *
 * @typedef {FoldedRun & {runs: FoldedRun[], only?: string[]}} Trial
 */

/**
 * What is drawn: a trial, a group of trials, or the one run that a report leads to.
 *
 * @typedef {FoldedRun & {runs?: FoldedRun[], only?: string[], members?: Trial[]}} Entry
 */

/** @typedef {{name: string, folders: string[]}} Part */

/** What `add_hparams` calls its subfolder unless told otherwise. */
const TIMESTAMP_FOLDER = /(^|\/)\d{9,}\.\d+$/;

/** The run in a log folder itself: ".", or "NAME/." if --logdir_spec has named the folder. */
const ROOT = /(^|\/)\.$/;

/** @type {RunState[]} */
const WORST_FIRST = ["diverged", "warning", "ok"];

/**
 * What several runs come to together.
 *
 * @param {FoldedRun[]} runs
 * @returns {FoldedRun}
 */
export function combine(runs) {
  const latest = (/** @type {"stamp" | "last_time" | "last_step"} */ field) =>
    extentOf(runs.flatMap((run) => run[field] ?? []))?.[1] ?? null;
  const lastTime = latest("last_time");

  return {
    ...runs[0],
    folders: runs.flatMap((run) => run.folders),
    state: WORST_FIRST.find((state) => runs.some((run) => run.state === state)) ?? "ok",
    findings: runs.flatMap((run) => run.findings),
    notes: runs.flatMap((run) => run.notes),
    notices: runs.flatMap((run) => run.notices),
    first: runs.find((run) => run.first)?.first ?? null,
    active: runs.some((run) => run.active),
    machine_only: runs.every((run) => run.machine_only),
    stamp: latest("stamp") ?? 0,
    outcome: runs.find((run) => run.last_time === lastTime && run.outcome)?.outcome ?? null,
    first_time: extentOf(runs.flatMap((run) => run.first_time ?? []))?.[0] ?? null,
    last_time: lastTime,
    last_step: latest("last_step"),
  };
}

/**
 * The axis that a chart of these runs is drawn over, and the runs that have points on it. Many text
 * logs have no times, and a chart of those alone stays on steps.
 *
 * @template {Pick<Run, "first_time" | "machine_only">} T
 * @param {T[]} runs
 * @param {XAxis} chosen
 * @returns {{x: XAxis, drawn: T[], note: string}}
 */
export function onAxis(runs, chosen) {
  const timed = runs.filter((run) => run.first_time !== null || run.machine_only);
  if (chosen === "step" || timed.length === runs.length) {
    return { x: chosen, drawn: runs, note: "" };
  }
  if (timed.length === 0) {
    return { x: "step", drawn: runs, note: "Over steps, as these logs have no times" };
  }
  const note = `Leaves out ${formatCount(runs.length - timed.length, "run")} with no times`;
  return { x: chosen, drawn: timed, note };
}

/** @param {Run} run */
function parentName({ name }) {
  return name.includes("/") ? name.slice(0, name.lastIndexOf("/")) : ".";
}

/**
 * Whether a subfolder holds only a trial's results, as that of `add_hparams` does: hyperparameters
 * and a single step, which is 0 unless the caller gave another.
 *
 * @param {Run} run
 */
function holdsResults({ name, hparams, last_step }) {
  const single = last_step === 0 || TIMESTAMP_FOLDER.test(name);
  return single && !ROOT.test(name) && Object.keys(hparams).length > 0;
}

/**
 * A run's path below its trial's folder. A resume in a new folder lies beside that one, and stands
 * in for it.
 *
 * @param {Run} run
 */
function partName({ name, trial }) {
  if (name === trial) {
    return "";
  }

  const depth = trial.replace(ROOT, "").split("/").filter(Boolean).length;
  return name.replace(ROOT, "").split("/").slice(depth).join("/");
}

/**
 * Folds each subfolder of results into the run above it, if the server gives both one trial. A
 * trial's other runs, such as Keras's `train` and `validation`, stay lines of their own.
 *
 * @param {LiveRun[]} unfolded
 * @returns {FoldedRun[]}
 */
export function foldRuns(unfolded) {
  const runs = unfolded.map((run) => ({ ...run, folders: [run.name], part: partName(run) }));
  const byParent = groupBy(runs.filter(holdsResults), parentName);

  /** @type {Set<string>} */
  const folded = new Set();
  const all = runs.map((run) => {
    const below = folded.has(run.name) ? [] : byParent.get(run.name.replace(ROOT, "") || ".");
    const children = (below ?? []).filter((child) => child.trial === run.trial);

    // Below a run with no points, a single step may be the first epoch of `train` and `validation`.
    const begun = run.last_step === null && !TIMESTAMP_FOLDER.test(children[0]?.name ?? "");
    if (children.length === 0 || begun) {
      return run;
    }

    children.forEach((child) => folded.add(child.name));
    return combine([run, ...children.reverse()]);
  });
  return all.filter((run) => !folded.has(run.name));
}

/** @param {Entry[]} entries Trials or groups. */
export function trialsOf(entries) {
  return entries.flatMap((entry) => entry.members ?? /** @type {Trial} */ (entry));
}

/** @param {Entry} entry */
export function runsOf(entry) {
  return (entry.members ?? [entry]).flatMap((member) => member.runs ?? [member]);
}

/** @param {string} part */
export function isTraining(part) {
  return /train/i.test(part);
}

/**
 * The parts of an entry that may each have logged the same tag, such as Keras's `train` and
 * `validation`. A group's part has the folders of that part of all its members.
 *
 * @param {Entry} entry
 * @returns {Part[]} First the trial's own folder, whose name is "", and then that of training.
 */
export function partsOf(entry) {
  const rank = (/** @type {Part} */ { name }) => (name === "" ? 0 : isTraining(name) ? 1 : 2);
  return [...groupBy(runsOf(entry), (run) => run.part)]
    .map(([name, runs]) => ({ name, folders: runs.flatMap((run) => run.folders) }))
    .sort((a, b) => rank(a) - rank(b));
}

/**
 * A trial with just the parts of the runs that pass a test.
 *
 * @param {Trial} trial
 * @param {(run: FoldedRun) => boolean} test
 * @returns {Trial | undefined} Undefined if none passes.
 */
export function withParts(trial, test) {
  const only = [...new Set(trial.runs.filter(test).map(({ part }) => part))];
  const runs = trial.runs.filter(({ part }) => only.includes(part));
  if (runs.length === trial.runs.length) {
    return trial;
  }
  return runs[0] && { ...trial, runs, only, folders: runs.flatMap((run) => run.folders) };
}

/**
 * @param {Entry} trial
 * @param {string} part
 */
export function leavesOut({ only }, part) {
  return only !== undefined && !only.includes(part);
}

/**
 * A run's own series of a tag, or else that of its newest subfolder.
 *
 * @template T
 * @param {Map<string, T>} byRun
 * @param {FoldedRun} run
 */
export function seriesOf(byRun, { folders }) {
  return folders.map((folder) => byRun.get(folder)).find(Boolean);
}

/**
 * What one part of a trial has logged of a tag, oldest first. That is one series, unless the trial
 * was resumed in a new folder.
 *
 * @template T
 * @param {Map<string, T>} byRun
 * @param {Entry} trial
 * @param {string} part
 */
export function seriesOfPart(byRun, trial, part) {
  return runsOf(trial)
    .filter((run) => run.part === part)
    .sort((a, b) => (a.first_time ?? 0) - (b.first_time ?? 0))
    .flatMap((run) => seriesOf(byRun, run) ?? []);
}
