// The layers of the runs that are drawn.

import { MAX_SHOWN } from "../model/slots.js";
import { useQuery } from "./query.js";
import { useServices, useView } from "./services.js";

/** @import { TaggedRun } from "../model/board.js" */
/** @import { Selection } from "./selection.js" */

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

  return useQuery(
    (signal) => api.layers(names, signal),
    names,
    tab === "layers" ? asked.map(({ stamp }) => stamp) : tagged.map(({ tags }) => tags.length),
  );
}
