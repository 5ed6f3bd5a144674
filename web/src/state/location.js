// Ties the view to the address bar, both ways.

import { createStore } from "./store.js";
import { formatView, parseView } from "./view.js";

export function startView() {
  const view = createStore(parseView(location.hash));

  view.subscribe(() => {
    const url = new URL(location.href);
    url.hash = formatView(view.get());
    history.replaceState(null, "", url);
  });
  addEventListener("hashchange", () => view.update(parseView(location.hash)));

  return view;
}
