// Runs first in an exported file, and leaves its data where the page looks before using a server.

import { openSnapshot } from "./api.js";

Object.assign(window, {
  snapshotApi: openSnapshot((id) => document.getElementById(id)?.textContent ?? ""),
});
