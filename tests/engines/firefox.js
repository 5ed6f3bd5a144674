// Drives the system's Firefox over Marionette, its own protocol, as Debian has no geckodriver.

import { readFileSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { until } from "../support/server.js";
import { makeHome } from "./program.js";

/** With no DNS and no proxy, it reaches nothing but the test's servers. */
const PREFERENCES = {
  "marionette.port": 0,
  "network.dns.disabled": true,
  "network.proxy.type": 0,
  "network.trr.mode": 5,
};

/** Each message is its length in bytes, a colon, and JSON. */
async function* messagesOf(socket) {
  let rest = Buffer.alloc(0);

  for await (const bytes of socket) {
    rest = Buffer.concat([rest, bytes]);
    for (let colon; (colon = rest.indexOf(":")) > 0;) {
      const end = colon + 1 + Number(rest.subarray(0, colon));
      if (end > rest.length) {
        break;
      }
      yield JSON.parse(rest.subarray(colon + 1, end));
      rest = rest.subarray(end);
    }
  }
}

export async function startFirefox(t) {
  const { home, start } = makeHome(t);
  const lines = Object.entries(PREFERENCES).map(([name, to]) => `user_pref("${name}", ${to});\n`);
  writeFileSync(join(home, "user.js"), lines.join(""));
  start("firefox-esr", ["--headless", "--marionette", "--no-remote", "--profile", home]);

  const port = await until(() => Number(readFileSync(join(home, "MarionetteActivePort"))));
  const socket = connect(port, "127.0.0.1");
  const messages = messagesOf(socket);
  let id = 0;

  async function command(name, parameters) {
    const text = JSON.stringify([0, ++id, `WebDriver:${name}`, parameters]);
    socket.write(`${Buffer.byteLength(text)}:${text}`);

    const [, , error, result] = (await messages.next()).value;
    if (error) {
      throw new Error(error.message);
    }
    return result?.value;
  }

  // It speaks first, to name its version.
  await messages.next();
  await command("NewSession", {});

  return {
    visit: (url) => command("Navigate", { url }),
    run: (script) => command("ExecuteScript", { script, args: [], sandbox: null }),
  };
}
