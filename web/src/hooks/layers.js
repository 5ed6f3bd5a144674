// The layers of the runs that are drawn.

import { MAX_SHOWN } from "../model/slots.js";
import { useQuery } from "./query.js";
import { useServices, useView } from "./services.js";

/** @import { Tag } from "../api/types.js" */
/** @import { TaggedRun } from "../model/board.js" */
/** @import { Selection } from "./selection.js" */

/** A run with so many tags that may be about layers has some, and listing those would be slow. */
const SURELY_LAYERS = 1000;

/** @param {Tag} series */
function mayBeOfLayer({ role }) {
  return role === "gradient" || role === "weight" || role === "activation";
}

/**
 * Those of the run that the URL names come too, whether or not it is drawn. While their tab is
 * closed it only matters whether there are any, so only a new tag makes this ask again.
 *
 * @param {Selection} selection
 * @param {TaggedRun[]} tagged
 */
export function useLayers({ runs, slotOf }, tagged) {
  const { api } = useServices();
  const [{ tab, layers }] = useView();

  const drawn = new Set([...slotOf.keys()].slice(0, MAX_SHOWN));
  const asked = runs.filter(({ name }) => drawn.has(name) || name === layers);
  const names = asked.map(({ name }) => name);

  /** @param {AbortSignal} signal */
  async function load(signal) {
    if (tab === "layers") {
      return api.layers(names, signal);
    }

    const vast = tagged.filter(({ tags }) => tags.filter(mayBeOfLayer).length > SURELY_LAYERS);
    if (vast.length > 0) {
      return vast.map(({ name }) => ({ name, layers: [] }));
    }
    return tagged.length > 0 ? api.layers(names, signal) : [];
  }

  return useQuery(
    load,
    names,
    tab === "layers"
      ? [tab, asked.map(({ stamp }) => stamp)]
      : tagged.map(({ tags }) => tags.length),
  );
}
