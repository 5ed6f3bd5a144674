// Starts the page against the server that it came from.

import { render } from "preact";
import { httpApi } from "./api/client.js";
import { ServicesContext } from "./hooks/services.js";
import { startFeed } from "./state/feed.js";
import { startView } from "./state/location.js";
import { App } from "./ui/shell/App.jsx";

const services = { api: httpApi, feed: startFeed(httpApi), view: startView() };

render(
  <ServicesContext.Provider value={services}>
    <App />
  </ServicesContext.Provider>,
  document.body,
);
