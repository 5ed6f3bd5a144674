// The protocol around the routes: methods, encodings, streams, and clients that misbehave.

import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { assertHas, column, range } from "../support/checks.js";
import { scalar } from "../support/events.js";
import { NO_POLL, eventually, serveLogs, writeLogs } from "../support/logs.js";
import { startServer, tempFolder, until } from "../support/server.js";
import { atStep, curve } from "../support/values.js";
import { assertGuarded, converse, exchange, open, sendOnly, subscribe } from "../support/wire.js";

const GZIP = { headers: { "accept-encoding": "gzip" } };

const SMALL = { a: curve("loss", [1, 2]), b: curve("loss", [3]) };

/** Its reply, of about 13 MB, is more than the kernel's socket buffers hold. */
const BIG_POINTS = 400_000;
const BIG_RECORD = atStep(1_000_000_000, ...Array(100).fill(scalar("x", 0.12345678)));
const BIG = { big: Array(BIG_POINTS / 100).fill(BIG_RECORD) };

/** Its reply is streamed, yet quick. */
const MEDIUM = { medium: Array(100).fill(BIG_RECORD) };

function assertWhole({ series }) {
  const lengths = Object.values(series[0].points).map((values) => values.length);
  assert.deepEqual(lengths, [BIG_POINTS, BIG_POINTS, BIG_POINTS]);
}

test("replies say what they are, and forbid sniffing, sharing and stale copies", async (t) => {
  const server = await serveLogs(t, SMALL);
  const types = { "": /^text\/html/, "api/runs": /^application\/json/, nope: /^application\/json/ };
  const headers = { origin: "http://other.example" };

  for (const [route, type] of Object.entries(types)) {
    const reply = await exchange(server, route, { headers });
    assert.match(reply.headers["content-type"], type);
    assertGuarded(reply.headers);
  }
  assertGuarded((await exchange(server, "api/runs", { method: "OPTIONS", headers })).headers);
});

test("HEAD gives GET's status and headers, and not a byte more", async (t) => {
  const server = await serveLogs(t, MEDIUM);
  const essentials = ({ status, headers }) => [
    status,
    ...["content-type", "content-length", "etag"].map((name) => headers[name]),
  ];

  for (const route of ["/", "/api/runs", "/api/scalars", "/api/nope"]) {
    const head = await exchange(server, route, { method: "HEAD" });
    assert.deepEqual(essentials(head), essentials(await exchange(server, route)), route);
  }
  for (const route of ["/api/runs", "/api/scalars", "/api/events"]) {
    const answer = await converse(server, `HEAD ${route} HTTP/1.1`);
    assert.match(answer, /^HTTP\/1.1 200 OK\r\n(.+\r\n)+\r\n$/, route);
  }
});

test("one connection carries many requests, of any outcome", async (t) => {
  const server = await serveLogs(t, MEDIUM);
  const lines = ["GET /api/scalars", "HEAD /api/runs", "GET /nope", "PUT /", "GET /api/status"];
  const answer = await converse(server, ...lines.map((line) => `${line} HTTP/1.1`));

  assert.deepEqual(answer.match(/(?<=^HTTP\/1.1 )\d+/gm), ["200", "200", "404", "405", "200"]);
});

test("an HTTP/1.0 client gets a streamed reply without chunks", async (t) => {
  const server = await serveLogs(t, MEDIUM);
  const answer = await converse(server, "GET /api/scalars HTTP/1.0");

  assert.equal(answer.split("\r\n\r\n")[1], await server.text("scalars"));
});

test("replies are gzipped only for a client that accepts it, and unpack to the same", async (t) => {
  const server = await serveLogs(t, MEDIUM);

  for (const route of ["", "api/scalars?last=100", "api/scalars", "api/scalars?format=csv"]) {
    const plain = await exchange(server, route, { headers: { "accept-encoding": "br, gzip;q=0" } });
    const packed = await exchange(server, route, GZIP);

    assert.equal(plain.headers["content-encoding"], undefined);
    assertHas(packed.headers, { "content-encoding": "gzip", vary: "Accept-Encoding" });
    assert.ok(gunzipSync(packed.body).equals(plain.body), route);
  }
});

test("the page and its files are not sent again while their ETag holds", async (t) => {
  const server = await serveLogs(t, {});
  const page = (await exchange(server, "")).body.toString();
  const files = page.match(/(?<=(src|href)=")[^":]+\.\w+(?=")/g);
  const ask = (route, etag) => exchange(server, route, { headers: { "if-none-match": etag } });

  for (const route of ["", ...files]) {
    const full = await ask(route, '"another"');
    const cached = await ask(route, full.headers.etag);

    assert.deepEqual([full.status, cached.status], [200, 304], route);
    // A cache may copy a 304's headers onto the reply that it keeps.
    assert.equal(Number(cached.headers["content-length"] ?? full.body.length), full.body.length);
  }
});

test("any other method is a 405 that says what is allowed", async (t) => {
  const server = await serveLogs(t, SMALL);

  for (const method of ["POST", "PUT", "DELETE"]) {
    const response = await server.request("api/runs", { method, body: "x".repeat(100_000) });
    assert.deepEqual([response.status, response.headers.get("allow")], [405, "GET, HEAD"]);
    assert.match((await response.json()).error, /GET and HEAD/);
  }
});

test("the logs themselves are not served as files", async (t) => {
  const server = await serveLogs(t, { tfevents: SMALL.a });

  for (const path of ["/tfevents", `${server.root}/tfevents`, `/..${server.root}/tfevents`]) {
    assert.match(await converse(server, `GET ${path} HTTP/1.1`), /^HTTP\/1.1 404 /, path);
  }
});

test("a request may name a thousand tags", async (t) => {
  const tags = range(1001, 1000).map((number) => `layers/${number}/attention/weight`);
  const server = await serveLogs(t, { ".": tags.map((tag) => curve(tag, [1])) });
  const query = new URLSearchParams(tags.slice(1).map((tag) => ["tag", tag]));

  assert.deepEqual(column(await server.list(`series?${query}&`), "tag"), tags.slice(1));
});

test("a target may be a whole URL, as clients send it to a proxy", async (t) => {
  const server = await serveLogs(t, SMALL);

  assert.match(await converse(server, `GET ${server.url}api/runs?run=b HTTP/1.1`), /"name":"b"/);
  assert.match(await converse(server, `GET ${server.url.slice(0, -1)} HTTP/1.1`), /<title>/);
  // From 1.0.10 at the latest, libmicrohttpd refuses this one itself.
  assert.match(await converse(server, "GET /api/runs%00x HTTP/1.1"), /^HTTP\/1.1 40[04] /);
});

test("a big reply is whole and streamed, even when asked for during the first load", async (t) => {
  const server = await startServer(t, [writeLogs(tempFolder(t), BIG)]);
  const [status, response] = await Promise.all([
    server.json("api/status"),
    open(server, "api/scalars"),
  ]);

  assert.ok(status.loading || status.points === BIG_POINTS, JSON.stringify(status));
  assert.equal(response.headers["transfer-encoding"], "chunked");
  assertWhole(await json(response));
});

test("a client that stops reading holds up nothing, and its reply outlives the run", async (t) => {
  const server = await serveLogs(t, BIG, NO_POLL);
  const stalled = await open(server, "api/scalars");

  server.write({ big: BIG_RECORD });
  await eventually(async () => (await server.one("series")).count, BIG_POINTS + 100);
  rmSync(join(server.root, "big"), { recursive: true });
  await eventually(server.values, {});
  assertWhole(await json(stalled));
});

test("clients that vanish in the middle of a reply leave the server serving", async (t) => {
  const server = await serveLogs(t, BIG);

  for (const route of ["api/scalars", "api/scalars?format=csv", "api/events"]) {
    (await open(server, route)).socket.resetAndDestroy();
    (await open(server, route, GZIP)).destroy();
  }
  assertHas(await server.one("series"), { count: BIG_POINTS });
});

for (const signal of ["SIGINT", "SIGTERM"]) {
  test(`${signal} ends it cleanly with a stream, a stalled reply and half a request`, async (t) => {
    const server = await serveLogs(t, BIG);
    const stalled = await open(server, "api/scalars");
    const { updates } = await subscribe(server);

    await sendOnly(server, "GET /api/ru");
    await until(() => updates.length);
    assert.equal(await server.stop(signal), 0);
    await assert.rejects(json(stalled));
  });
}

test("the server exits cleanly during its first load", async (t) => {
  const server = await startServer(t, [writeLogs(tempFolder(t), BIG)]);
  const waiting = exchange(server, "api/series").catch(() => null);

  await server.json("api/status");
  assert.equal(await server.stop(), 0);
  await waiting;
});

test("events name every run at first, then those that change, appear or go", async (t) => {
  const server = await serveLogs(t, SMALL, NO_POLL);
  const { response, updates } = await subscribe(server);
  const hears = async (runs) => {
    const { revision } = await server.get("status");
    await until(() => updates.at(-1).revision >= revision);
    assert.deepEqual([...new Set(column(updates.splice(0), "runs").flat())].sort(), runs);
  };

  assert.match(response.headers["content-type"], /^text\/event-stream/);
  await hears(["a", "b"]);

  server.write({ b: curve("loss", [4], { step: 1 }), "new\nline": curve("loss", [5]) });
  await eventually(server.values, { a: [1, 2], b: [3, 4], "new\nline": [5] });
  await hears(["b", "new\nline"]);

  rmSync(join(server.root, "a"), { recursive: true });
  await eventually(server.values, { b: [3, 4], "new\nline": [5] });
  await hears(["a"]);
});

test("many event streams all hear of a change", async (t) => {
  const server = await serveLogs(t, SMALL, NO_POLL);
  const streams = await Promise.all(range(40).map(() => subscribe(server)));

  server.write({ c: [] });
  await until(() => streams.every(({ updates }) => column(updates, "runs").flat().includes("c")));
  assertHas(await server.get("status"), { runs: 3 });
});
