// Short names for trials, which keep what differs between them. Links and the API have whole names.

import { groupBy } from "./lists.js";
import { runLabel } from "./names.js";

/** @import { Run } from "../api/types.js" */

/** @typedef {Pick<Run, "name" | "hparams">} Named */

/** A name of up to so many characters fits in the list, and is left as it is. */
const FITS = 22;

/** Hugging Face and PyTorch call a log folder after its start and its machine. */
const DATED_FOLDER = /(?:^|\/)(?:runs\/)?[A-Z][a-z]{2}\d\d_\d\d-\d\d-\d\d_[^/]*$/;

/** A number stays with the word before it, as in `lr_0.01` and `Dec30_10-12-33`. */
const WORD_START = /(?=[/, ]|[-_][a-z])/i;
const SEPARATOR = /^[-/_, ]/;

const MAX_SETTINGS = 2;

/** @param {string[]} labels */
function areDistinct(labels) {
  return !labels.includes("") && new Set(labels).size === labels.length;
}

/**
 * Puts "…" for the words that all names have.
 *
 * @param {string[]} names
 * @param {boolean} keepFirst
 */
function dropSharedWords(names, keepFirst) {
  const lists = names.map((name) => name.split(WORD_START));
  const shared = new Set(lists[0].filter((word) => lists.every((list) => list.includes(word))));

  return lists.map((words) =>
    words
      .map((word, i) => {
        if (!shared.has(word) || (i === 0 && keepFirst)) {
          return shared.has(words[i - 1]) ? `…${word.replace(SEPARATOR, "")}` : word;
        }
        return "";
      })
      .join(""),
  );
}

/**
 * The few hyperparameters that differ, if so few do. One that holds the folder's name says nothing.
 *
 * @param {Named[]} trials
 */
function settingsLabels(trials) {
  const [{ name, hparams }] = trials;
  const folder = name.slice(name.lastIndexOf("/") + 1);
  const differing = Object.keys(hparams).filter(
    (key) =>
      !String(hparams[key]).includes(folder) &&
      trials.some((trial) => trial.hparams[key] !== hparams[key]),
  );

  const few = differing.length <= MAX_SETTINGS ? differing : [];
  return trials.map((trial) => few.map((key) => `${key}=${trial.hparams[key] ?? "–"}`).join(" "));
}

/**
 * @param {Named[]} trials Whose names begin alike.
 * @param {boolean} keepFirst Whether that beginning tells them from other trials.
 */
function shortenAlike(trials, keepFirst) {
  const names = trials.map(({ name }) => name);
  const undated = names.map((name) => name.replace(DATED_FOLDER, ""));
  const whole = areDistinct(undated) ? undated : names;
  if (trials.length === 1 || whole.every((name) => name.length <= FITS)) {
    return whole;
  }

  const onlyDates = undated.every((name) => name === undated[0]);
  const settings = onlyDates && !keepFirst ? settingsLabels(trials) : [""];
  return [settings, dropSharedWords(whole, keepFirst)].find(areDistinct) ?? whole;
}

/**
 * @param {Named[]} trials
 * @returns {Map<string, string>} By name, for those that are too long.
 */
export function shortNames(trials) {
  const long = trials.filter(({ name }) => name.length > FITS);
  const firstWord = (/** @type {Named} */ { name }) =>
    name.replace(DATED_FOLDER, "").split(WORD_START)[0];

  const labels = new Map(
    [...groupBy(long, firstWord)].flatMap(([word, alike]) =>
      shortenAlike(alike, word !== "" && alike.length < trials.length).map((label, i) => [
        alike[i].name,
        label,
      ]),
    ),
  );
  return areDistinct(trials.map(({ name }) => labels.get(name) ?? name)) ? labels : new Map();
}

/** @type {WeakMap<Map<string, Run>, Map<string, string>>} */
const known = new WeakMap();

/**
 * What the page calls a trial, one of its runs, or a group.
 *
 * @param {{runs: Map<string, Run>, status: {logdirs: string[]} | null}} feed
 * @param {string} name
 */
export function labelOf({ runs, status }, name) {
  let labels = known.get(runs);
  if (!labels) {
    const trials = [...groupBy([...runs.values()], (run) => run.trial)];
    labels = shortNames(trials.map(([trial, [{ hparams }]]) => ({ name: trial, hparams })));
    known.set(runs, labels);
  }

  const trial = runs.get(name)?.trial ?? name;
  const label = name.startsWith(trial) && labels.get(trial);
  return label ? label + name.slice(trial.length) : runLabel(name, status?.logdirs ?? []);
}
