// What a tag's name and role say about it, and the order in which tags are shown.

import { groupBy } from "./lists.js";
import { compareTags } from "./names.js";

/** @import { Tag } from "../api/types.js" */

/** A curve that is logged at even intervals has come at least half as far as any other, less lag. */
const MAX_STEP_RATIO = 4;

const BOOK_KEEPING_ROLES = ["counter", "speed", "system"];

/** What `watch` and the Keras callback log for each layer. */
const LAYER_FIGURE = /^(grad_norm|update_ratio|dead_units)\//;

/** What `tailboard run` logs of the machine. */
const MACHINE_FIGURE = /^system\//;

/** @param {string} tag Its steps count samples, and not the training's steps. */
export function isOfMachine(tag) {
  return MACHINE_FIGURE.test(tag);
}

/** @param {string} tag */
export function countsBytes(tag) {
  return isOfMachine(tag) && tag.endsWith("_bytes");
}

/** @param {Tag} series Whether it counts or times the training, or is Lightning's placeholder. */
export function isBookKeeping({ role, tag, points }) {
  return BOOK_KEEPING_ROLES.includes(role ?? "") || (tag === "hp_metric" && points === 1);
}

/**
 * Losses come first, and then scores. The figures of each layer come after all else, but for the
 * single points that add_hparams logs, book-keeping, and the machine's figures.
 *
 * @param {Tag} series
 */
function rank(series) {
  const { tag, role } = series;
  if (isOfMachine(tag)) {
    return 4;
  }
  if (isBookKeeping(series)) {
    return 3;
  }
  if (tag.startsWith("hparam/")) {
    return 2;
  }
  if (LAYER_FIGURE.test(tag)) {
    return 1;
  }
  return role === "loss" ? -2 : -Number(role === "score");
}

/**
 * @param {Tag} a
 * @param {Tag} b
 */
export function byImportance(a, b) {
  return rank(a) - rank(b) || compareTags(a.tag, b.tag);
}

/**
 * In the order of `byImportance`, which is too slow to judge each of many thousands many times.
 *
 * @template {Tag} T
 * @param {T[]} tags
 */
export function sortTags(tags) {
  return [...groupBy(tags, rank)]
    .sort(([a], [b]) => a - b)
    .flatMap(([, alike]) => alike.sort((a, b) => compareTags(a.tag, b.tag)));
}

/**
 * Whether series that ended together seem to count the same thing, and not batches and epochs.
 *
 * @param {number[]} lastSteps
 */
export function stepsAlike(lastSteps) {
  const ends = lastSteps.map((step) => Math.abs(step) + 1);
  return Math.max(...ends) <= MAX_STEP_RATIO * Math.min(...ends);
}
