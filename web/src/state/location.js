// Ties the view to the address bar, both ways.
//
// A change of tab adds an entry to the history, and so does enlarging a chart. Back and Esc both
// leave that entry, and both keep what was changed while the chart was large.

import { createStore } from "./store.js";
import { closeChart, formatView, parseView } from "./view.js";

/** @import { View } from "./view.js" */

/**
 * The state of an entry in the history.
 *
 * @typedef {object} Place
 * @property {number} [id] Names the entry from which a chart was enlarged.
 * @property {number} [above] In an enlarged chart's entry, the `id` of the one before it.
 * @property {string} [before] There too: the view that made way, if the chart came with a zoom.
 */

/** Safari throws after 100 changes of the URL in 30 s, which one pinch or slider could make. */
const WINDOW_MS = 1000;
const WRITES_PER_WINDOW = 2;

/** The server has traded the token for a cookie, and a link that is copied must not carry it. */
export function takeToken() {
  const url = new URL(location.href);
  const token = url.searchParams.get("token");
  if (token !== null) {
    url.searchParams.delete("token");
    history.replaceState(null, "", url);
  }
  return token;
}

export function startView() {
  const view = createStore(parseView(location.hash));
  let place = /** @type {Place} */ (history.state ?? {});
  let latest = view.get();
  let written = latest;
  let writes = 0;
  let travelling = false;

  /**
   * @param {"pushState" | "replaceState"} how
   * @param {View} next
   * @param {Place} state
   */
  function write(how, next, state) {
    const url = new URL(location.href);
    url.hash = formatView(next);
    history[how](state, "", url);
    [written, place] = [next, state];
  }

  function flush() {
    if (written !== latest && !travelling) {
      write("replaceState", latest, place);
    }
  }

  function writeSoon() {
    if (writes === 0) {
      setTimeout(() => {
        writes = 0;
        flush();
      }, WINDOW_MS);
    }
    if (++writes <= WRITES_PER_WINDOW) {
      flush();
    }
  }

  function leaveChart() {
    travelling = true;
    view.update(closeChart(place.before));
    latest = view.get();
  }

  function onChange() {
    if (travelling) {
      return;
    }
    const [last, next] = [latest, view.get()];
    latest = next;

    if (next.open && !last.open) {
      const id = Date.now();
      const before = next.zoom === last.zoom ? undefined : formatView(last);
      write("replaceState", last, { id });
      write("pushState", next, { above: id, before });
    } else if (last.open && !next.open && place.above) {
      leaveChart();
      history.back();
    } else if (next.tab !== last.tab) {
      write("replaceState", last, place);
      write("pushState", next, {});
    } else {
      writeSoon();
    }
  }

  addEventListener("popstate", () => {
    const arrived = /** @type {Place} */ (history.state ?? {});

    if (place.above && place.above === arrived.id) {
      if (!travelling) {
        leaveChart();
      }
      write("replaceState", latest, arrived);
      travelling = false;
      onChange();
    } else {
      place = arrived;
      travelling = true;
      view.update(parseView(location.hash));
      written = latest = view.get();
      travelling = false;
    }
  });
  view.subscribe(onChange);

  return view;
}
