// Starts the page against the server that it came from, or the data of an exported file.

import { render } from "preact";
import { httpApi } from "./api/client.js";
import { ServicesContext } from "./hooks/services.js";
import { startFeed } from "./state/feed.js";
import { startView, takeToken } from "./state/location.js";
import { keepScroll } from "./state/scroll.js";
import { App } from "./ui/shell/App.jsx";

/** @import { Api } from "./api/client.js" */

/** @param {Api} api */
function start(api) {
  const token = takeToken();
  const services = { api, feed: startFeed(api), view: startView() };

  render(
    <ServicesContext.Provider value={services}>
      <App token={token} />
    </ServicesContext.Provider>,
    document.body,
  );
  keepScroll();
}

const { snapshotApi } = /** @type {{snapshotApi?: Promise<Api>}} */ (window);

if (snapshotApi) {
  snapshotApi.then(start, () => {
    document.body.textContent = "This snapshot is damaged, or the browser is too old to unpack it.";
  });
} else {
  start(httpApi);
}
