// HTTP below fetch, which hides encodings, connections and the bytes after a head.

import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { connect } from "node:net";
import { buffer } from "node:stream/consumers";

/** Resolves to a response whose body has yet to be read, on a connection of its own. */
export async function open(server, route, options = {}) {
  const url = new URL(route, server.url);
  const { request } = url.protocol === "https:" ? https : http;
  const [response] = await once(request(url, { agent: false, ...options }).end(), "response");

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

/** Connects, sends some text and no more. `heard` gives what has come back so far. */
export async function sendOnly(server, text) {
  const { hostname, port } = new URL(server.url);
  const socket = connect(port, hostname).on("error", () => {});
  let heard = "";

  socket.setEncoding("utf8").on("data", (piece) => (heard += piece));
  await once(socket, "connect");
  socket.write(text);
  return { socket, heard: () => heard };
}

/** Checks the headers that every reply must have, and that none lets another site read it. */
export function assertGuarded(given) {
  const headers = new Headers(given);
  const policy = headers.get("content-security-policy");

  assert.match(policy, /^default-src 'none'; script-src 'self'; /);
  assert.doesNotMatch(policy, /unsafe|\*|http/);
  assert.equal(headers.get("x-content-type-options"), "nosniff");
  assert.equal(headers.get("cache-control"), "no-cache");
  assert.equal(headers.get("referrer-policy"), "no-referrer");
  assert.equal(headers.get("cross-origin-resource-policy"), "same-origin");
  assert.doesNotMatch([...headers.keys()].join(), /access-control/);
}

/** Opens /api/events. `updates` and `alerts` grow as they arrive. */
export async function subscribe(server, options = {}) {
  const headers = { "accept-encoding": "gzip", ...options.headers };
  const response = await open(server, "api/events", { ...options, headers });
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
