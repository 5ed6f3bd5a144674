// Turns the server's runs, which are folders, into what people compare: trials, and groups of them.

import { groupBy } from "./lists.js";
import { nameMatcher, sortRuns, tryPattern } from "./names.js";
import { extentOf } from "./numbers.js";

/** @import { Hparam, Run, RunState } from "../api/types.js" */

/**
 * A run's `stamp` changes whenever its data may have, so whatever is drawn from it can tell.
 *
 * @typedef {Run & {stamp: number}} LiveRun
 */

/** @typedef {LiveRun & {folders: string[]}} Trial A run, with its `add_hparams` subfolders. */
/** @typedef {Trial & {members?: Trial[]}} Entry A trial, or a group with its members. */

/** What `add_hparams` calls its subfolder unless told otherwise. */
const TIMESTAMP_FOLDER = /(^|\/)\d{9,}\.\d+$/;

/** The run in a log folder itself: ".", or "NAME/." if --logdir_spec has named the folder. */
const ROOT = /(^|\/)\.$/;

const COMPARISON = /^(.+?)(<=|>=|!=|=|<|>)(.+)$/;

/** @type {Record<string, (order: number) => boolean>} */
const OPERATORS = {
  "=": (order) => order === 0,
  "!=": (order) => order !== 0,
  "<": (order) => order < 0,
  "<=": (order) => order <= 0,
  ">": (order) => order > 0,
  ">=": (order) => order >= 0,
};

/** @type {RunState[]} */
const WORST_FIRST = ["diverged", "warning", "ok"];

/**
 * What several runs come to together.
 *
 * @param {(LiveRun & {folders?: string[]})[]} runs
 */
function combine(runs) {
  const latest = (/** @type {"stamp" | "last_time" | "last_step"} */ field) =>
    extentOf(runs.flatMap((run) => run[field] ?? []))?.[1] ?? null;

  return {
    ...runs[0],
    folders: runs.flatMap((run) => run.folders ?? run.name),
    state: WORST_FIRST.find((state) => runs.some((run) => run.state === state)) ?? "ok",
    findings: runs.flatMap((run) => run.findings),
    active: runs.some((run) => run.active),
    stamp: latest("stamp") ?? 0,
    last_time: latest("last_time"),
    last_step: latest("last_step"),
  };
}

/** @param {Run} run */
function parentName({ name }) {
  return name.includes("/") ? name.slice(0, name.lastIndexOf("/")) : ".";
}

/**
 * Subfolders that hold different hyperparameters are trials of their own, and stay apart.
 *
 * @param {LiveRun[]} runs
 * @returns {Trial[]}
 */
export function foldTrials(runs) {
  const leaves = runs.filter(
    (run) =>
      !ROOT.test(run.name) &&
      Object.keys(run.hparams).length > 0 &&
      (TIMESTAMP_FOLDER.test(run.name) || run.last_step === 0),
  );
  const byParent = groupBy(leaves, parentName);

  /** @type {Set<string>} */
  const folded = new Set();
  const trials = runs.map((run) => {
    const folder = run.name.replace(ROOT, "") || ".";
    const children = folded.has(run.name) ? [] : (byParent.get(folder) ?? []);
    const settings = new Set(children.map((child) => JSON.stringify(child.hparams)));
    if (
      settings.size !== 1 ||
      (run.last_step === null && !TIMESTAMP_FOLDER.test(children[0].name))
    ) {
      return { ...run, folders: [run.name] };
    }

    children.forEach((child) => folded.add(child.name));
    const parts = [run, ...children.reverse()];
    return {
      ...combine(parts),
      hparams: { ...run.hparams, ...children[0].hparams },
      first: parts.find((part) => part.first)?.first ?? null,
      notices: parts.flatMap((part) => part.notices),
    };
  });
  return trials.filter((trial) => !folded.has(trial.name));
}

/**
 * @param {Trial} trial
 * @param {string} name Any text, so it must not reach the object's prototype.
 * @returns {Hparam | undefined}
 */
export function hparamOf({ hparams }, name) {
  return Object.hasOwn(hparams, name) ? hparams[name] : undefined;
}

/**
 * The names of the hyperparameters, those that differ between trials first.
 *
 * @param {Trial[]} trials
 */
export function hparamNames(trials) {
  const names = [...new Set(trials.flatMap((trial) => Object.keys(trial.hparams)))].sort();
  const varies = (/** @type {string} */ name) =>
    new Set(trials.map((trial) => hparamOf(trial, name) ?? null).filter((v) => v !== null)).size >
    1;
  return [...names.filter(varies), ...names.filter((name) => !varies(name))];
}

/** @param {string} term */
function termTest(term) {
  const inName = nameMatcher(term);
  const [, name, operator, wanted] = COMPARISON.exec(term) ?? [];

  return (/** @type {Trial} */ trial) => {
    const value = name === undefined ? undefined : hparamOf(trial, name);
    if (value === undefined) {
      return inName(trial.name);
    }
    return OPERATORS[operator](
      typeof value === "number" ? value - Number(wanted) : String(value).localeCompare(wanted),
    );
  };
}

/**
 * The trials that pass every word of a filter: part of a name, or a test such as `lr>0.01`.
 *
 * @param {Trial[]} trials
 * @param {string} filter
 */
export function filterTrials(trials, filter) {
  const tests = filter.split(/\s+/).filter(Boolean).map(termTest);
  return trials.filter((trial) => tests.every((test) => test(trial)));
}

/**
 * @param {string} grouping `hparam:NAME`, or `name:PATTERN`, where the key is what the pattern's
 *   parentheses capture, or else all that it matches.
 * @returns {((trial: Trial) => string) | null} Null if it groups nothing.
 */
export function groupNamer(grouping) {
  const [, kind, text] = /^(hparam|name):(.+)$/s.exec(grouping) ?? [];
  if (kind === "hparam") {
    return (trial) => {
      const value = hparamOf(trial, text);
      return value === undefined ? `no ${text}` : `${text} = ${value}`;
    };
  }

  const pattern = kind && tryPattern(text);
  if (!pattern) {
    return null;
  }
  return (trial) => {
    const [whole, ...captures] = pattern.exec(trial.name) ?? [];
    return captures.filter(Boolean).join(" ") || whole || "no match";
  };
}

/**
 * @param {Trial[]} trials
 * @param {(trial: Trial) => string} nameOf
 * @returns {Entry[]}
 */
export function groupTrials(trials, nameOf) {
  const groups = [...groupBy(trials, nameOf)];
  return sortRuns(
    groups.map(([name, members]) => ({ ...combine(members), name, members, restarts: [] })),
  );
}

/**
 * A trial's own series of a tag, or else that of its newest subfolder.
 *
 * @template T
 * @param {Map<string, T>} byRun
 * @param {Trial} trial
 */
export function seriesOf(byRun, { folders }) {
  return folders.map((folder) => byRun.get(folder)).find(Boolean);
}
