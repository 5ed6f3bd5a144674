// What the user chose to look at, and how that is written in the URL's fragment.

import { MAX_SHOWN } from "../model/slots.js";

/** @import { Range, XAxis } from "../api/types.js" */
/** @import { ClipMode } from "../model/clip.js" */
/** @import { Slots } from "../model/slots.js" */

/**
 * Each property is the URL parameter of the same name. docs/dashboard.md lists them.
 *
 * @typedef {object} View
 * @property {"charts" | "layers" | "compare"} tab
 * @property {Slots | null} run The runs or groups drawn. Null leaves the choice to the page.
 * @property {string} filter On runs.
 * @property {string} group
 * @property {string} search On tags.
 * @property {XAxis} x
 * @property {string} xtag A rising tag that stands in for the steps on the x axis.
 * @property {"linear" | "log"} xscale
 * @property {"linear" | "log"} y
 * @property {Map<string, "linear" | "log">} scale Where a chart's differs from `y`, by chart id.
 * @property {Map<string, Range>} range Of the y axis, by chart id.
 * @property {"deviation" | "error" | "range"} band Around a group's mean.
 * @property {Map<string, string>} colour Six hexadecimal digits, by the name of a run or group.
 * @property {ClipMode} clip
 * @property {number} smooth
 * @property {"heat" | "bands"} histograms
 * @property {string} layers The run whose layers are shown.
 * @property {string} sort
 * @property {string} rank The metric that the table ranks by.
 * @property {string} rank_at Where along each run that is read.
 * @property {"differing" | "all"} hparams Those that the table shows.
 * @property {string[]} diff The two runs whose settings are set side by side.
 * @property {"markdown" | "raw"} text
 * @property {string[]} chart The ids of the charts of several tags that the user has made.
 * @property {string[]} opened The ids of the groups of charts that start folded, and are not.
 * @property {string[]} pin Chart ids.
 * @property {string[]} closed The ids of folded groups of charts.
 * @property {string[]} report The trials whose reports are not as they start: open, or closed.
 * @property {Map<string, Range>} zoom By chart id.
 * @property {Map<string, number>} step Where sliders stand, by chart id.
 * @property {string} open The id of the enlarged chart.
 * @property {string} of The one run that it shows.
 * @property {number | null} at The step that it points out.
 */

/**
 * @template T
 * @typedef {{read: (texts: string[]) => T, write: (value: T) => string[]}} Parameter
 */

export const MAX_SMOOTH = 0.999;

/** @type {Parameter<string>} */
const text = { read: ([first]) => first ?? "", write: (value) => (value ? [value] : []) };

/** @type {Parameter<string[]>} */
const texts = { read: (all) => [...new Set(all)], write: (all) => all };

/**
 * @template {string} T
 * @param {T[]} options The default first.
 * @returns {Parameter<T>}
 */
function choice(...options) {
  return {
    read: ([first]) => options.find((option) => option === first) ?? options[0],
    write: (value) => (value === options[0] ? [] : [value]),
  };
}

/**
 * @param {string | undefined} written
 * @returns {number | null}
 */
function finiteNumber(written) {
  return written && Number.isFinite(Number(written)) ? Number(written) : null;
}

/**
 * Entries are written as VALUE:NAME.
 *
 * @template T
 * @param {(written: string) => T | null} readValue
 * @param {(value: T) => string} writeValue
 * @returns {Parameter<Map<string, T>>}
 */
function perName(readValue, writeValue) {
  return {
    read(all) {
      const map = new Map();
      for (const [, written, id] of all.map((entry) => /^([^:]+):(.+)$/s.exec(entry) ?? [])) {
        const value = written ? readValue(written) : null;
        if (value !== null) {
          map.set(id, value);
        }
      }
      return map;
    },
    write: (map) => [...map].map(([id, value]) => `${writeValue(value)}:${id}`),
  };
}

/**
 * @param {string} written
 * @returns {Range | null}
 */
function readRange(written) {
  const [from, to] = written.split("..").map((end) => finiteNumber(end) ?? NaN);
  return from < to && Number.isFinite(to - from) ? [from, to] : null;
}

/**
 * One end may be left out, and is infinite then.
 *
 * @param {string} written
 * @returns {Range | null}
 */
function readOpenRange(written) {
  const [from, to] = written.split("..");
  if (from !== "" && to !== "") {
    return readRange(written);
  }

  const end = finiteNumber(from || to);
  return end === null ? null : from ? [end, Infinity] : [-Infinity, end];
}

/** @type {{[Name in keyof View]: Parameter<View[Name]>}} */
const PARAMETERS = {
  tab: choice("charts", "layers", "compare"),

  // An empty name holds a free slot, so the runs after it keep their colours.
  run: {
    read: (names) =>
      names.length === 0
        ? null
        : names.slice(0, MAX_SHOWN).map((n, slot) => (n && names.indexOf(n) === slot ? n : null)),
    write: (slots) => (slots?.length === 0 ? [""] : (slots ?? []).map((name) => name ?? "")),
  },
  filter: text,
  group: text,
  search: text,
  x: choice("step", "relative", "time"),
  xtag: text,
  xscale: choice("linear", "log"),
  y: choice("linear", "log"),
  scale: perName((name) => (name === "linear" || name === "log" ? name : null), String),
  range: perName(readOpenRange, (range) =>
    range.map((end) => (Number.isFinite(end) ? end : "")).join(".."),
  ),
  band: choice("deviation", "error", "range"),
  colour: perName((digits) => (/^[\da-f]{6}$/i.test(digits) ? digits : null), String),
  clip: choice("extremes", "outliers", "off"),
  smooth: {
    read: ([first]) => Math.min(Math.max(finiteNumber(first) ?? 0, 0), MAX_SMOOTH),
    write: (weight) => (weight > 0 ? [String(weight)] : []),
  },
  histograms: choice("heat", "bands"),
  layers: text,
  sort: text,
  rank: text,
  rank_at: text,
  hparams: choice("differing", "all"),
  diff: texts,
  text: choice("markdown", "raw"),
  chart: texts,
  opened: texts,
  pin: texts,
  closed: texts,
  report: texts,
  zoom: perName(readRange, (range) => range.join("..")),
  step: perName(finiteNumber, String),
  open: text,
  of: text,
  at: {
    read: ([first]) => finiteNumber(first),
    write: (step) => (step === null ? [] : [String(step)]),
  },
};

const NAMES = /** @type {(keyof View)[]} */ (Object.keys(PARAMETERS));

/**
 * Anything malformed is left out: URLs get cut short and edited.
 *
 * @param {string} fragment
 */
export function parseView(fragment) {
  const params = new URLSearchParams(fragment.replace(/^#/, ""));
  const entries = NAMES.map((name) => [name, PARAMETERS[name].read(params.getAll(name))]);
  return /** @type {View} */ (Object.fromEntries(entries));
}

/** @param {View} view */
export function formatView(view) {
  /** @type {<Name extends keyof View>(name: Name) => string[][]} */
  const pairs = (name) => PARAMETERS[name].write(view[name]).map((value) => [name, value]);

  const params = new URLSearchParams(NAMES.flatMap(pairs));
  return params.toString().replaceAll("%2F", "/").replaceAll("%3A", ":");
}

/**
 * What changes when the enlarged chart closes.
 *
 * @param {string} [before] The fragment of a view whose axes and zooms made way for that chart.
 * @returns {Partial<View>}
 */
export function closeChart(before) {
  const { x, xtag, xscale, zoom, range } = parseView(before ?? "");
  return {
    open: "",
    of: "",
    at: null,
    ...(before !== undefined && { x, xtag, xscale, zoom, range }),
  };
}
