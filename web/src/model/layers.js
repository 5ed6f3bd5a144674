// Lays a run's layers out as rows, with a column for each part and the findings on each.

import { formatValue } from "./format.js";
import { groupBy } from "./lists.js";
import { compareTags, nameMatcher } from "./names.js";
import { extentOf } from "./numbers.js";

/** @import { Finding, Layer, LayerSeries, Run } from "../api/types.js" */

/**
 * @typedef {object} LayerCell
 * @property {LayerSeries} series
 * @property {string} label What tells it from the others of its layer and part, such as "bias".
 * @property {number} bar Its size among those of its part, from 0 to 1.
 * @property {Finding} [finding] The gravest on its tag.
 */

/** @typedef {{name: string, cells: LayerCell[], findings: Finding[]}} LayerRow */

/** @type {Record<string, string>} By the server's name for each, in the order of the columns. */
export const PARTS = {
  weights: "Weights",
  gradients: "Gradients",
  activations: "Outputs",
  grad_norm: "Gradient norm",
  update_ratio: "Update ratio",
  dead_units: "Dead units",
};

/** The one part whose size is a share, and not a magnitude. */
export const SHARE = "dead_units";

/** Bars span at least this many powers of ten, so that small differences look small. */
const MIN_DECADES = 4;
const SHORTEST_BAR = 0.04;

/**
 * Measures sizes against each other on a log scale. Zero gets no bar.
 *
 * @param {LayerSeries[]} all
 * @returns {(series: LayerSeries) => number}
 */
export function barScale(all) {
  const decades = (/** @type {LayerSeries} */ { size }) => Math.log10(Math.abs(Number(size)));
  const [low, high] = extentOf(all.map(decades).filter(Number.isFinite)) ?? [0, 0];
  const span = Math.max(high - low, MIN_DECADES);

  return (series) => {
    if (series.part === SHARE) {
      return Math.min(Number(series.size) || 0, 1);
    }
    const own = decades(series);
    return Number.isFinite(own) ? Math.max(1 - (high - own) / span, SHORTEST_BAR) : 0;
  };
}

/** @param {LayerSeries} series */
export function describeSize({ part, size }) {
  if (size === null) {
    return "NaN/Inf";
  }
  return part === SHARE && typeof size === "number"
    ? `${Math.round(100 * size)}%`
    : formatValue(Number(size), 2);
}

/**
 * The words of a tag that not all of its neighbours have.
 *
 * @param {string} tag
 * @param {LayerSeries[]} neighbours Itself among them.
 */
function ownWords(tag, neighbours) {
  const words = (/** @type {string} */ text) => text.split(/[/.]/);
  return words(tag)
    .filter((word) => !neighbours.every((other) => words(other.tag).includes(word)))
    .join(" ");
}

/**
 * The same order in every column, and backwards, so that a weight or kernel is above its bias.
 *
 * @param {LayerCell} a
 * @param {LayerCell} b
 */
function byLabel(a, b) {
  return compareTags(b.label, a.label);
}

/**
 * @param {Layer[]} layers
 * @param {Pick<Run, "findings" | "notes">} run
 * @returns {LayerRow[]} Each has the earliest finding of each kind, errors first.
 */
export function layerRows(layers, { findings, notes }) {
  const grave = (/** @type {Finding} */ { severity }) => Number(severity === "error");
  const places = new Map([...notes, ...findings].map((finding, place) => [finding, place]));
  const byTag = groupBy([...places.keys()], ({ tag }) => tag);
  const on = (/** @type {LayerSeries[]} */ all) =>
    all
      .flatMap(({ tag }) => byTag.get(tag) ?? [])
      .sort((a, b) => grave(b) - grave(a) || Number(places.get(a)) - Number(places.get(b)));

  const byPart = groupBy(
    layers.flatMap((layer) => layer.series),
    ({ part }) => part,
  );
  const scales = new Map([...byPart].map(([part, all]) => [part, barScale(all)]));

  return layers.map(({ name, series: all }) => ({
    name,
    cells: all
      .map((series) => ({
        series,
        label: ownWords(
          series.tag,
          all.filter(({ part }) => part === series.part),
        ),
        bar: scales.get(series.part)?.(series) ?? 0,
        finding: on([series])[0],
      }))
      .sort(byLabel),
    findings: [...groupBy(on(all), ({ kind }) => kind).values()].map(([first]) => first),
  }));
}

/**
 * @param {LayerRow[]} rows
 * @param {string} search For a layer's name or one of its tags.
 */
export function searchRows(rows, search) {
  const matches = nameMatcher(search);
  return rows.filter(
    ({ name, cells }) => matches(name) || cells.some(({ series }) => matches(series.tag)),
  );
}

/**
 * For each layer that has one, the largest series of the part that a tag belongs to.
 *
 * @param {Layer[]} layers
 * @param {string} tag It stands for its own layer, whatever its size.
 */
export function acrossLayers(layers, tag) {
  const part = layers.flatMap(({ series }) => series).find((one) => one.tag === tag)?.part;
  const weight = (/** @type {LayerSeries} */ one) =>
    one.tag === tag ? Infinity : Number(one.size) || 0;

  return layers.flatMap(({ series }) =>
    series
      .filter((one) => one.part === part)
      .sort((a, b) => weight(b) - weight(a))
      .slice(0, 1),
  );
}
