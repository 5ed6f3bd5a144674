// The filter on runs: parts of names, and tests on hyperparameters such as `batch size >= 32`.

import { compareValues, hparamOf, settingsOf, toSetting } from "./hparams.js";
import { nameMatcher } from "./names.js";
import { withParts } from "./runs.js";

/** @import { Hparam } from "../api/types.js" */
/** @import { Trial } from "./runs.js" */

/**
 * @typedef {object} Term
 * @property {string} text As a run's name would hold it.
 * @property {{name: string, operator: string, wanted: string}} [comparison]
 */

/** @type {Record<string, (order: number) => boolean>} */
const OPERATORS = {
  "<=": (order) => order <= 0,
  ">=": (order) => order >= 0,
  "!=": (order) => order !== 0,
  "==": (order) => order === 0,
  "=": (order) => order === 0,
  "<": (order) => order < 0,
  ">": (order) => order > 0,
};

/** Some writers log a truth as 1 or 0. */
const TRUTHS = ["false", "true"];

const MAX_IN_HINT = 6;

/** @param {Trial[]} trials */
function namesIn(trials) {
  return [...new Set(trials.flatMap(({ hparams }) => Object.keys(hparams)))].sort();
}

/**
 * @param {string} filter
 * @param {string[]} names Of the hyperparameters, which may have spaces.
 * @returns {Term[]}
 */
function parseFilter(filter, names) {
  const spaced = names.filter((name) => name.includes(" "));
  const subject = [...spaced.map((name) => name.replace(/\W/g, "\\$&")), "[^\\s<>=!]+"].join("|");
  const operators = Object.keys(OPERATORS).join("|");
  const term = new RegExp(
    `(${subject})\\s*(${operators})\\s*(?:(["'])(.*?)\\3,?|(\\S*))|\\S+`,
    "gi",
  );

  return [...filter.matchAll(term)].map(([text, typed, operator, , quoted, bare]) => {
    if (typed === undefined) {
      return { text };
    }

    const inAnyCase = names.find((name) => name.toLowerCase() === typed.toLowerCase());
    const name = names.includes(typed) ? typed : (inAnyCase ?? typed);
    const wanted = quoted ?? bare.replace(/,$/, "");
    return { text: typed + operator + wanted, comparison: { name, operator, wanted } };
  });
}

/** @param {number | string} value */
function comparable(value) {
  // What went through a float32 must still equal what was typed.
  if (typeof value === "number") {
    return Number.isInteger(value) ? value : Math.fround(value) || value;
  }

  const text = value.toLowerCase().replace(/^null$/, "none");
  return TRUTHS.includes(text) ? TRUTHS.indexOf(text) : text;
}

/**
 * NaN if the two cannot be compared. Logged text such as "3.10" does not equal 3.1.
 *
 * @param {Hparam} logged
 * @param {string} wanted
 */
function compareWith(logged, wanted) {
  const [own, other] = [logged, wanted].map(toSetting);
  const [left, right] = [own, other].map(({ value }) => comparable(value));
  const order = typeof left === typeof right ? compareValues(left, right) : NaN;

  const spellsNumber = typeof logged === "string" && typeof own.value === "number";
  return order === 0 && spellsNumber && typeof other.value === "number"
    ? own.key.localeCompare(other.key)
    : order;
}

/**
 * The parts of a trial whose folders match. Its own name stands for all of them.
 *
 * @param {Trial} trial
 * @param {(name: string) => boolean} matches
 */
function matchingParts(trial, matches) {
  const below = trial.runs.some(({ name, part }) => part !== "" && matches(name));
  return !below && matches(trial.name) ? trial : withParts(trial, ({ name }) => matches(name));
}

/**
 * A trial that lacks the hyperparameter may have the test in its name, such as `lr=0.1`.
 *
 * @param {Trial[]} trials
 * @param {Term} term
 */
function passing(trials, { text, comparison }) {
  const matches = nameMatcher(text);
  const { name = "", operator = "", wanted = "" } = comparison ?? {};

  return trials.flatMap((trial) => {
    const logged = comparison && hparamOf(trial, name);
    if (logged === undefined) {
      return matchingParts(trial, matches) ?? [];
    }
    return wanted === "" || OPERATORS[operator](compareWith(logged, wanted)) ? trial : [];
  });
}

/**
 * The trials that pass every term, with those of their parts that do.
 *
 * @param {Trial[]} trials
 * @param {string} filter
 */
export function filterRuns(trials, filter) {
  return filter ? parseFilter(filter, namesIn(trials)).reduce(passing, trials) : trials;
}

/** @param {string[]} items */
function listSome(items) {
  const many = items.length > MAX_IN_HINT;
  return (many ? [...items.slice(0, MAX_IN_HINT - 1), "…", items.at(-1)] : items).join(", ");
}

/**
 * Why no trial passes a filter.
 *
 * @param {Trial[]} trials
 * @param {string} filter
 */
export function explainFilter(trials, filter) {
  const names = namesIn(trials);
  const term = parseFilter(filter, names).find((one) => passing(trials, one).length === 0);
  if (!term) {
    return "Each part of it matches some run, but no run matches them all.";
  }
  if (!term.comparison) {
    return `No name has “${term.text}”.`;
  }

  const { name } = term.comparison;
  if (!names.includes(name)) {
    return names.length > 0
      ? `No hyperparameter is called “${name}”. The runs have ${listSome(names)}.`
      : "These runs have logged no hyperparameters.";
  }
  return `The values of ${name} are ${listSome(settingsOf(trials, name).map(({ text }) => text))}.`;
}
