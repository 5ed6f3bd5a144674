// The limits on requests and connections: past one the refusal is clear, and the rest goes on.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { buffer, json } from "node:stream/consumers";
import { describe, test } from "node:test";
import { column, range } from "../support/checks.js";
import { logFolder } from "../support/command.js";
import { serveLogs, writeLogs } from "../support/logs.js";
import { startServer, until } from "../support/server.js";
import { atStep, curve, image, strings } from "../support/values.js";
import { assertGuarded, exchange, open, sendOnly, subscribe } from "../support/wire.js";

const LOGS = { a: curve("loss", [1, 2]) };
const MAX_URL_BYTES = 65_536;
const MAX_HEADER_BYTES = 16_384;

/** What 128 descriptors allow. */
const FEW = { connections: 64, answers: 56, streams: 48 };

async function serveFew(t, logs = LOGS) {
  const root = logFolder(t, logs);
  const server = await startServer(t, [root], { wrapper: ["prlimit", "--nofile=128"] });
  await exchange(server, "api/runs");
  return { ...server, root };
}

/** One after another, so that the server sees them in order. */
async function repeat(count, action) {
  const results = [];
  while (results.length < count) {
    results.push(await action());
  }
  return results;
}

function assertRefusal({ status, headers, body }, expected, message) {
  assert.equal(status, expected);
  assert.match(JSON.parse(body).error, message);
  assertGuarded(headers);
}

const routeOfSize = (bytes) =>
  `api/series?${"run=a&".repeat(bytes / 6 - 3)}`.padEnd(bytes - 1, "&");

test("a URL is answered up to its limit, with any number of parameters", async (t) => {
  const server = await serveLogs(t, LOGS);
  const cookie = range(150)
    .map((index) => `c${index}=${"x".repeat(100)}`)
    .join("; ");

  for (const bytes of [23_000, MAX_URL_BYTES]) {
    const { body } = await exchange(server, routeOfSize(bytes), { headers: { cookie } });
    assert.deepEqual(column(JSON.parse(body).series, "count"), [2]);
  }
});

test("a longer URL is a 414, whatever its length", async (t) => {
  const server = await serveLogs(t, LOGS);

  assertRefusal(await exchange(server, routeOfSize(MAX_URL_BYTES + 1)), 414, /65536.*run_glob/);
  for (let bytes = 110_000; bytes < 120_000; bytes += 150) {
    const { heard } = await sendOnly(server, `GET /${routeOfSize(bytes)} HTTP/1.1\r\n\r\n`);
    await until(() => heard().startsWith("HTTP/1.1 414 "));
  }
});

test("too many or too large headers are a 431, and a large body a 413", async (t) => {
  const server = await serveLogs(t, LOGS);
  const many = Object.fromEntries(range(201).map((index) => [`x-${index}`, "1"]));

  for (const headers of [many, { padding: "x".repeat(MAX_HEADER_BYTES) }]) {
    assertRefusal(await exchange(server, "api/runs", { headers }), 431, /16384 bytes, or of 200/);
  }

  const head = "POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 1000000000\r\n\r\n";
  const { heard } = await sendOnly(server, head + "x".repeat(1_100_000));
  await until(() => /^HTTP\/1.1 413 [^]*no route takes a body/.test(heard()));
});

test("a hundred clients are answered beside a hundred event streams", async (t) => {
  const server = await serveLogs(t, LOGS);
  const streams = await Promise.all(range(100).map(() => subscribe(server)));
  const client = () => repeat(3, async () => (await server.one("series?run=a")).count);

  assert.deepEqual((await Promise.all(range(100).map(client))).flat(), Array(300).fill(2));
  server.write({ b: [] });
  await until(() => streams.every(({ updates }) => column(updates, "runs").flat().includes("b")));
});

test("silent and slow clients make way for others, the longest waiting first", async (t) => {
  const server = await serveFew(t);
  const { updates } = await subscribe(server);
  const oldest = await sendOnly(server, "");
  const slow = await repeat(FEW.connections + 20, () => sendOnly(server, "GET / HTTP/1.0\r\n"));

  assert.equal((await exchange(server, "api/runs")).status, 200);
  await until(() => /^HTTP\/1.1 503 [^]*limit of 64 connections/.test(oldest.heard()));

  slow.at(-1).socket.write("\r\n");
  await until(() => slow.at(-1).heard().startsWith("HTTP/1.1 200 "));
  writeLogs(server.root, { b: [] });
  await until(() => column(updates, "runs").flat().includes("b"));
});

test("event streams leave room for requests, and give their places back", async (t) => {
  const server = await serveFew(t);
  const descriptors = () => readdirSync(`/proc/${server.pid}/fd`).length;
  const before = descriptors();
  const streams = await repeat(FEW.streams, () => open(server, "api/events"));

  assert.deepEqual([...new Set(column(streams, "statusCode"))], [200]);
  assertRefusal(await exchange(server, "api/events"), 503, /48 event streams/);
  assert.equal((await exchange(server, "api/runs")).status, 200);

  // A change makes the server write, and so find out.
  streams.forEach((stream) => stream.socket.resetAndDestroy());
  writeLogs(server.root, { b: [] });
  await until(() => descriptors() <= before);
  assert.equal((await open(server, "api/events")).statusCode, 200);
});

/** Reads a response at a pace that no socket's buffer hides, until `hurry` has it read the rest. */
function readSteadily(response) {
  let size = 0;
  const timer = setInterval(() => (size += response.read()?.length ?? 0), 100);

  response.on("close", () => clearInterval(timer));
  return async function hurry() {
    clearInterval(timer);
    return (await buffer(response)).length + size;
  };
}

// Each waits until a client counts as stalled.
describe("clients that stop reading", { concurrency: true }, () => {
  test("leave short replies a place, and give theirs up to a long one", async (t) => {
    const size = 16e6;
    const server = await serveFew(t, { a: curve("notes", ["x".repeat(size)], { as: image }) });
    const [{ url }] = JSON.parse((await exchange(server, "api/images")).body).series[0].images;

    const { updates } = await subscribe(server);
    await repeat(FEW.streams - 1, () => open(server, "api/events"));
    const hurry = readSteadily(await open(server, url));
    const stalled = await repeat(FEW.answers - FEW.streams - 1, () => open(server, url));

    const next = await open(server, url);
    if (next.statusCode === 503) {
      assert.equal(next.headers["retry-after"], "1");
      assert.match((await json(next)).error, /56 requests at once/);
      assert.equal((await exchange(server, "api/health")).status, 200);
      await until(async () => (await open(server, url)).statusCode === 200);
    }

    const outcomes = await Promise.allSettled(stalled.map(buffer));
    assert.equal(outcomes.filter(({ status }) => status === "rejected").length, 1);
    assert.equal(await hurry(), size);
    writeLogs(server.root, { b: [] });
    await until(() => column(updates, "runs").flat().includes("b"));
  });

  test("give up their memory to a large reply, which waits for that", async (t) => {
    const cells = Array(2).fill("x".repeat(9e6));
    const server = await serveLogs(t, {
      a: atStep(0, strings("table", cells, { plugin: "text" })),
    });
    const stalled = await open(server, "api/texts");
    const waiting = exchange(server, "api/texts");

    assert.equal((await exchange(server, "api/health")).status, 200);
    assert.deepEqual(JSON.parse((await waiting).body).series[0].texts[0].strings, cells);
    await assert.rejects(buffer(stalled), /aborted/);
  });
});
