// Picks the tags that say most about a training, from the roles that the server gives them.

/** @import { Tag } from "../api/types.js" */

/** @typedef {(series: Tag) => number | boolean | undefined} Demerit */

const SPLIT_WORD =
  /(^|[-_/. ])(train(ing)?|trn|val(id(ation)?)?|eval(uation)?|test(ing)?|dev)(?=$|[-_/. ])/gi;

/** A copy of a curve over other steps, such as Keras's `evaluation_loss_vs_iterations`. */
const COPY = /[_ ]vs[_ ]/;

/** The scores by which each field judges, the most telling first. */
const USUAL_SCORES = [
  /rew|return/i,
  /mAP.*95/,
  /mAP|mIoU|(^|\/)AP$/,
  /acc|top.?1/i,
  /f1|auc|auroc|bleu|rouge|dice|iou|psnr|ppl|perplexity|wer|fid/i,
  /^/,
];

const WHOLE_GRADIENT = /norm([_ (]+l2[_)]*|.total|.global|.all)?$/i;

/** A loss with so few points is most likely the summary that a trainer logs as it ends. */
const FEW_POINTS = 3;

/** A tag without the words for its split: "train/box_loss" and "val/box_loss" are "box_loss". */
export function stemOf(/** @type {string} */ tag) {
  return tag.replace(SPLIT_WORD, "").replace(/^[-_/. ]+|_(epoch|step)$/g, "") || tag;
}

/** @param {Tag} series */
export function isHeldOut({ split }) {
  return split === "validation" || split === "test";
}

/** @param {Tag} series */
export function isCopy({ tag }) {
  return COPY.test(tag);
}

/** @type {Demerit} */
const isAside = (series) =>
  isCopy(series) || series.tag.startsWith("hparam/") || series.scope === "auxiliary";

/** @type {Demerit} */
const nearTraining = ({ split }) => ["validation", "test", null, "train"].indexOf(split ?? null);

/**
 * The scalars of a role, best first: by each demerit in turn, and then by the shortness of a name.
 *
 * @template {Tag} T
 * @param {T[]} tags
 * @param {string} role
 * @param {Demerit[]} demerits
 */
function ranked(tags, role, demerits) {
  /** @type {Demerit[]} */
  const all = [...demerits, ({ tag }) => tag.length];

  return tags
    .filter((series) => series.kind === "scalar" && series.role === role)
    .map((series) => ({ series, marks: all.map((demerit) => Number(demerit(series) ?? 0)) }))
    .sort((a, b) => a.marks.map((mark, i) => mark - b.marks[i]).find(Boolean) ?? 0)
    .map(({ series }) => series);
}

/**
 * Whole losses come before their terms, and those of an epoch before those of a batch.
 *
 * @template {Tag} T
 * @param {T[]} tags
 */
export function rankLosses(tags) {
  return ranked(tags, "loss", [
    isAside,
    ({ scope }) => scope === "term",
    (series) => (isHeldOut(series) ? nearTraining(series) : 2),
    ({ points = Infinity }) => points <= FEW_POINTS,
    ({ split }) => !split,
    ({ tag }) => !tag.includes("total"),
    ({ tag }) => !tag.includes("epoch"),
  ]);
}

/**
 * Rewards come first, and held-out scores before those on the training data.
 *
 * @template {Tag} T
 * @param {T[]} tags
 */
export function rankScores(tags) {
  return ranked(tags, "score", [
    isAside,
    ({ rl_or_gan }) => !rl_or_gan,
    nearTraining,
    ({ tag }) => USUAL_SCORES.findIndex((pattern) => pattern.test(tag)),
    ({ tag }) => !tag.includes("epoch"),
  ]);
}

/**
 * @template {Tag} T
 * @param {T[]} tags
 * @returns {T | undefined}
 */
export function mainLearningRate(tags) {
  return ranked(tags, "learning_rate", [isCopy])[0];
}

/**
 * The norm of the whole model's gradient, and not that of a layer.
 *
 * @template {Tag} T
 * @param {T[]} tags
 * @returns {T | undefined}
 */
export function mainGradientNorm(tags) {
  const norms = tags.filter(({ role, tag }) => role === "gradient" && WHOLE_GRADIENT.test(tag));
  const [first, second] = ranked(norms, "gradient", []);
  return second && /\d/.test(first.tag) && !/total/.test(first.tag) ? undefined : first;
}

/**
 * The tag to rank trials by. A held-out loss says more than a score on the training data.
 *
 * @template {Tag} T
 * @param {T[]} tags
 * @returns {T | undefined}
 */
export function mainMetric(tags) {
  const [[score], [loss]] = [rankScores(tags), rankLosses(tags)];
  const ofTraining = score?.split === "train" && !score.rl_or_gan;
  return !score || (ofTraining && loss && isHeldOut(loss)) ? loss : score;
}
