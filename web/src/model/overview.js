// Chooses the few charts that the page opens on.

import { stepsAgree } from "./board.js";
import { isCopy, isHeldOut, mainGradientNorm, mainLearningRate } from "./metrics.js";
import { rankLosses, rankScores, stemOf } from "./metrics.js";

/** @import { LoggedTag } from "./board.js" */

const MAX_LOSSES = 3;

/** @param {LoggedTag} series */
const stemKey = ({ tag }) =>
  stemOf(tag)
    .toLowerCase()
    .replace(/[-_/. ]/g, "");

/** @param {LoggedTag} series */
const isCurve = ({ points }) => points !== 1;

/**
 * A tag with its counterpart on the other data: on one chart if their steps agree, else on two.
 *
 * @param {LoggedTag} lead
 * @param {LoggedTag[]} rivals Best first.
 * @returns {LoggedTag[][]} The tags of each chart.
 */
function withCounterpart(lead, rivals) {
  const other = rivals.find(
    (one) => isHeldOut(one) !== isHeldOut(lead) && stemKey(one) === stemKey(lead),
  );
  if (!other) {
    return [[lead]];
  }

  const [trained, heldOut] = isHeldOut(lead) ? [other, lead] : [lead, other];

  // Lightning counts the steps of validation apart.
  if (!heldOut.tag.endsWith("_step") && stepsAgree([trained, heldOut])) {
    return [[trained, heldOut]];
  }
  return [trained, heldOut].filter(isCurve).map((series) => [series]);
}

/**
 * The whole loss, under each name that the runs have for it, or failing that its main terms.
 *
 * @param {LoggedTag[]} tags
 */
function lossCharts(tags) {
  const all = rankLosses(tags);
  const curves = all.filter(isCurve);
  const trained = curves.filter((series) => !isHeldOut(series));
  const rivals = trained.length > 0 ? trained : curves;

  /** @type {LoggedTag[]} */
  const leads = [];
  for (const series of rivals.filter(({ scope }) => scope === rivals[0].scope)) {
    const isNew =
      series.scope === "total"
        ? series.holders.some(({ run }) => !leads.some((lead) => isHeldBy(lead, run.name)))
        : !leads.some((lead) => stemKey(lead) === stemKey(series));
    if (isNew && leads.push(series) === MAX_LOSSES) {
      break;
    }
  }

  const charts = leads.flatMap((lead) => withCounterpart(lead, all));
  const heldOut = curves.find((series) => isHeldOut(series) && !isCopy(series));
  return heldOut && !charts.flat().some(isHeldOut) ? [...charts, [heldOut]] : charts;
}

/** @type {(series: LoggedTag, name: string) => boolean} */
const isHeldBy = ({ holders }, name) => holders.some(({ run }) => run.name === name);

/**
 * An agent's reward while it explores is shown beside that of its evaluations.
 *
 * @param {LoggedTag[]} tags
 */
function scoreCharts(tags) {
  const all = rankScores(tags);
  const lead = all.find(isCurve);
  const charts = lead ? withCounterpart(lead, all) : [];
  const explored = all.find((series) => series.rl_or_gan && isCurve(series) && !isHeldOut(series));
  return explored && charts.flat().every(isHeldOut) ? [[explored], ...charts] : charts;
}

/**
 * Losses, the main score, the learning rate and the gradient norm. A reward goes before the losses,
 * which then say little.
 *
 * @param {LoggedTag[]} tags
 * @returns {LoggedTag[][]} The tags of each chart.
 */
export function chooseOverview(tags) {
  const [losses, scores] = [lossCharts(tags), scoreCharts(tags)];
  const curves = tags.filter(isCurve);
  const others = [mainLearningRate(curves), mainGradientNorm(curves)];

  return [
    ...(scores[0]?.[0].rl_or_gan ? [...scores, ...losses] : [...losses, ...scores]),
    ...others.flatMap((series) => (series ? [[series]] : [])),
  ];
}
