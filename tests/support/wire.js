// HTTP below fetch, which hides encodings, connections and the bytes after a head.

import { once } from "node:events";
import { request } from "node:http";
import { connect } from "node:net";
import { buffer } from "node:stream/consumers";

/** Resolves to a response whose body has yet to be read, on a connection of its own. */
export async function open(server, route, options = {}) {
  const [response] = await once(
    request(new URL(route, server.url), { agent: false, ...options }).end(),
    "response",
  );

  // Tests end connections on purpose. One that ends too soon still fails whoever reads the body.
  return response.on("error", () => {});
}

/** The status, the headers and the undecoded body. */
export async function exchange(server, route, options) {
  const response = await open(server, route, options);
  return { status: response.statusCode, headers: response.headers, body: await buffer(response) };
}

/** Sends request lines on one connection. Resolves to all that comes back before it closes. */
export async function converse(server, ...lines) {
  const { hostname, port, host } = new URL(server.url);
  const socket = connect(port, hostname);
  const heads = lines.map((line) => `${line}\r\nHost: ${host}\r\n`);

  socket.write(`${heads.join("\r\n")}Connection: close\r\n\r\n`);
  return (await buffer(socket)).toString();
}

/** Opens /api/events. `updates` and `alerts` grow as they arrive. */
export async function subscribe(server) {
  const response = await open(server, "api/events", { headers: { "accept-encoding": "gzip" } });
  const received = { update: [], alert: [] };
  let pending = "";

  response.setEncoding("utf8").on("data", (text) => {
    const blocks = (pending + text).split("\n\n");
    pending = blocks.pop();
    for (const block of blocks.filter((each) => each.startsWith("event: "))) {
      const [, name, data] = /^event: (\w+)\ndata: ([^\n]*)$/.exec(block);
      received[name].push(JSON.parse(data));
    }
  });
  return { response, updates: received.update, alerts: received.alert };
}
