// Reads hyperparameters, which writers log as numbers, as text or as either.

import { formatExact, formatValue } from "./format.js";
import { groupBy } from "./lists.js";
import { compareTags } from "./names.js";

/** @import { Hparam, Run } from "../api/types.js" */

/** @typedef {Pick<Run, "hparams">} Configured */

/**
 * @typedef {object} Setting
 * @property {string} text As it was logged.
 * @property {number | string} value To sort, filter and plot by: a number if it spells one.
 * @property {string} key The same for settings that are equal.
 */

/** A number with no more digits than this was typed by somebody, and is shown whole. */
const SHORT_DIGITS = 5;
const MIN_DIGITS = 3;
const MAX_DIGITS = 15;

const DECIMAL = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;

/** As programs write numbers. Other digits, such as "3.10", "007" and "1234e56", may be names. */
const USUAL_DECIMAL = /^-?(?!0\d|\d\d+(\.\d*)?e)\d+(\.0|\.\d*[1-9])?(e[-+]?\d+)?$/i;

/**
 * @param {Configured} run
 * @param {string} name Any text, so it must not reach the object's prototype.
 * @returns {Hparam | undefined}
 */
export function hparamOf({ hparams }, name) {
  return Object.hasOwn(hparams, name) ? hparams[name] : undefined;
}

/**
 * YAML's text "1e-4" equals the number. Digits that no number holds, such as a long id, stay text.
 *
 * @param {Hparam} logged
 * @returns {Setting}
 */
export function toSetting(logged) {
  if (typeof logged === "number") {
    const text = formatExact(logged);
    return { text, value: logged, key: text };
  }

  const text = String(logged ?? "none");
  const value = Number(text);
  const fits = /^\d+$/.test(text) ? Number.isSafeInteger(value) : Number.isFinite(value);
  if (!fits || !DECIMAL.test(text)) {
    return { text, value: text, key: text === "null" ? "none" : text };
  }
  return { text, value, key: USUAL_DECIMAL.test(text) ? formatExact(value) : text };
}

/**
 * @param {Configured} run
 * @param {string} name
 */
export function settingOf(run, name) {
  const logged = hparamOf(run, name);
  return logged === undefined ? undefined : toSetting(logged);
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
 * The different settings that some runs have of a hyperparameter, in order.
 *
 * @param {Configured[]} runs
 * @param {string} name
 */
export function settingsOf(runs, name) {
  const logged = new Set(runs.map((run) => hparamOf(run, name)));
  const all = [...logged].flatMap((one) => (one === undefined ? [] : toSetting(one)));
  return [...groupBy(all, ({ key }) => key).values()]
    .map(([first]) => first)
    .sort((a, b) => compareValues(a.value, b.value));
}

/**
 * Writes one hyperparameter's settings. If some are long fractions, as a random search gives, all
 * fractions get one notation and as few digits as tell them apart. Text stays as it was logged.
 *
 * @param {Setting[]} settings
 * @returns {(setting: Setting) => string}
 */
export function settingWriter(settings) {
  const isFraction = (/** @type {Setting} */ { text, value }) =>
    typeof value === "number" && !Number.isInteger(value) && text === formatExact(value);
  const fractions = settings.filter(isFraction);
  const isLong = (/** @type {Setting} */ { text, value }) =>
    text !== formatValue(Number(value), SHORT_DIGITS);
  if (!fractions.some(isLong)) {
    return ({ text }) => text;
  }

  const countApart = (/** @type {number} */ digits) =>
    new Set(fractions.map(({ value }) => Number(value).toPrecision(digits))).size;
  let digits = MIN_DIGITS;
  while (digits < MAX_DIGITS && countApart(digits) < fractions.length) {
    digits++;
  }

  const exponential = fractions.some(({ text }) => text.includes("e"));
  const round = (/** @type {number} */ value) =>
    exponential
      ? value.toExponential(digits - 1).replace("e+", "e")
      : value.toPrecision(Math.max(digits, Math.abs(value).toFixed().length + 1));
  return (setting) => (isFraction(setting) ? round(Number(setting.value)) : setting.text);
}

/**
 * Whether one of two lists of runs has a setting that the other has not. Having none counts as one.
 *
 * @param {Configured[][]} pair
 * @param {string} name
 */
export function differBy(pair, name) {
  const [a, b] = pair.map((runs) => new Set(runs.map((run) => settingOf(run, name)?.key)));
  return a.size !== b.size || [...a].some((key) => !b.has(key));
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
    const [first] = configured;
    return configured.some(
      (run) => hparamOf(run, name) !== hparamOf(first, name) && differBy([[run], [first]], name),
    );
  }

  const differing = names.filter(differs);
  return { differing, constant: names.filter((name) => !differing.includes(name)) };
}
