// What the user chose to look at, and how that is written in the URL's fragment.

import { MAX_SHOWN } from "../model/selection.js";

/** @import { Range } from "../api/types.js" */
/** @import { Slots } from "../model/selection.js" */

/**
 * @typedef {object} View
 * @property {Slots | null} runs Null leaves the choice to the page.
 * @property {string} runFilter
 * @property {string[]} closed The ids of folded groups.
 * @property {Map<string, Range>} zooms By chart id.
 */

const ZOOM = /^(-?\d+)\.\.(-?\d+):(.+)$/s;

/**
 * Anything malformed is left out: URLs get cut short and edited.
 *
 * @param {string} fragment
 * @returns {View}
 */
export function parseView(fragment) {
  const params = new URLSearchParams(fragment.replace(/^#/, ""));

  /** @type {View["zooms"]} */
  const zooms = new Map();
  for (const text of params.getAll("zoom")) {
    const [, from, to, id] = ZOOM.exec(text) ?? [];
    if (Number(from) < Number(to) && Number.isFinite(Number(to) - Number(from))) {
      zooms.set(id, [Number(from), Number(to)]);
    }
  }

  const names = params.getAll("run").slice(0, MAX_SHOWN);
  const slots = names.map((name, slot) => (name && names.indexOf(name) === slot ? name : null));

  return {
    runs: slots.length > 0 ? slots : null,
    runFilter: params.get("filter") ?? "",
    closed: params.getAll("closed"),
    zooms,
  };
}

/** @param {View} view */
export function formatView({ runs, runFilter, closed, zooms }) {
  const params = new URLSearchParams();

  // An empty name holds a free slot, so the runs after it keep their colours.
  for (const name of runs?.length === 0 ? [null] : (runs ?? [])) {
    params.append("run", name ?? "");
  }
  if (runFilter) {
    params.set("filter", runFilter);
  }
  for (const id of closed) {
    params.append("closed", id);
  }
  for (const [id, [from, to]] of zooms) {
    params.append("zoom", `${from}..${to}:${id}`);
  }

  return params.toString().replaceAll("%2F", "/").replaceAll("%3A", ":");
}
