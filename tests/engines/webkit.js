// Drives the system's WebKit over WebDriver, on a virtual screen, as it has no headless mode.

import { once } from "node:events";
import { createServer } from "node:net";
import { until } from "../support/server.js";
import { makeHome } from "./program.js";

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");

  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

export async function startWebKit(t) {
  // The browser would outlive its driver, so its session must end first.
  let session = "";
  t.after(() => session && fetch(session, { method: "DELETE" }));

  const { start } = makeHome(t);
  const screen = start("Xvfb", ["-displayfd", "1", "-nolisten", "tcp"]);
  const [display] = await once(screen.stdout, "data");

  const port = await freePort();
  const driver = `http://127.0.0.1:${port}`;
  start("WebKitWebDriver", ["--host=127.0.0.1", `--port=${port}`], {
    DISPLAY: `:${Number(display)}`,
  });

  async function command(url, parameters) {
    const response = await fetch(url, {
      method: "POST",
      body: JSON.stringify(parameters),
    });
    const { value } = await response.json();
    if (!response.ok) {
      throw new Error(value.message);
    }
    return value;
  }

  await until(() => fetch(`${driver}/status`));
  const { sessionId } = await command(`${driver}/session`, { capabilities: {} });
  session = `${driver}/session/${sessionId}`;

  return {
    visit: (url) => command(`${session}/url`, { url }),
    run: (script) => command(`${session}/execute/sync`, { script, args: [] }),
  };
}
