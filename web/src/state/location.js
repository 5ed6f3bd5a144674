// Ties the view to the address bar, both ways.

import { createStore } from "./store.js";
import { formatView, parseView } from "./view.js";

/** Safari throws after 100 changes of the URL in 30 s, which one pinch or slider could make. */
const WINDOW_MS = 1000;
const WRITES_PER_WINDOW = 2;

/** The server has traded the token for a cookie, and a link that is copied must not carry it. */
function dropToken() {
  const url = new URL(location.href);
  if (url.searchParams.has("token")) {
    url.searchParams.delete("token");
    history.replaceState(null, "", url);
  }
}

export function startView() {
  dropToken();

  const view = createStore(parseView(location.hash));
  let written = view.get();
  let writes = 0;

  function write() {
    const next = view.get();
    const url = new URL(location.href);
    url.hash = formatView(next);

    // Back undoes a change of tab, and closes an enlarged chart.
    const moved = next.tab !== written.tab || (next.open !== "" && next.open !== written.open);
    history[moved ? "pushState" : "replaceState"](null, "", url);
    written = next;
  }

  function endWindow() {
    writes = 0;
    if (written !== view.get()) {
      write();
    }
  }

  view.subscribe(() => {
    if (writes === 0) {
      setTimeout(endWindow, WINDOW_MS);
    }
    if (++writes <= WRITES_PER_WINDOW) {
      write();
    }
  });

  addEventListener("hashchange", () => {
    written = parseView(location.hash);
    view.update(written);
  });

  return view;
}
