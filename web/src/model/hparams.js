// Reads hyperparameters, which writers log as numbers, as text or as either.

import { formatExact } from "./format.js";
import { compareTags } from "./names.js";

/** @import { Hparam, Run } from "../api/types.js" */

/** @typedef {Pick<Run, "hparams">} Configured */

const DECIMAL = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;

/**
 * @param {Configured} run
 * @param {string} name Any text, so it must not reach the object's prototype.
 * @returns {Hparam | undefined}
 */
export function hparamOf({ hparams }, name) {
  return Object.hasOwn(hparams, name) ? hparams[name] : undefined;
}

/**
 * A number if it is or spells one, as YAML's "1e-4" does, and otherwise text. Digits that no number
 * holds exactly, such as a long id, stay text.
 *
 * @param {Hparam} logged
 */
export function plainValue(logged) {
  if (typeof logged === "number") {
    return logged;
  }

  const text = String(logged ?? "none");
  const isLongId = /^\d+$/.test(text) && !Number.isSafeInteger(Number(text));
  return DECIMAL.test(text) && !isLongId ? Number(text) : text;
}

/**
 * @param {Configured} run
 * @param {string} name
 */
export function settingOf(run, name) {
  const logged = hparamOf(run, name);
  return logged === undefined ? undefined : plainValue(logged);
}

/** @param {number | string} value */
export function formatSetting(value) {
  return typeof value === "number" ? formatExact(value) : value;
}

/**
 * Numbers come before text.
 *
 * @param {number | string} a
 * @param {number | string} b
 */
export function compareValues(a, b) {
  if (typeof a === "number" && typeof b === "number") {
    return a - b || 0;
  }
  return (
    Number(typeof a === "string") - Number(typeof b === "string") ||
    compareTags(String(a), String(b))
  );
}

/**
 * The values that some runs have of a hyperparameter, in order.
 *
 * @param {Configured[]} runs
 * @param {string} name
 */
export function valuesOf(runs, name) {
  return [...new Set(runs.flatMap((run) => settingOf(run, name) ?? []))].sort(compareValues);
}

/**
 * The names of the hyperparameters. One that only some runs have differs, but a run that has none
 * at all has no say.
 *
 * @param {Configured[]} runs
 */
export function hparamNames(runs) {
  const configured = runs.filter(({ hparams }) => Object.keys(hparams).length > 0);
  const names = [...new Set(configured.flatMap((run) => Object.keys(run.hparams)))].sort();

  /** @param {string} name */
  function differs(name) {
    const first = settingOf(configured[0], name);
    return configured.some((run) => settingOf(run, name) !== first);
  }

  const differing = names.filter(differs);
  return { differing, constant: names.filter((name) => !differing.includes(name)) };
}
