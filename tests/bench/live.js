// How soon a write shows under load, and what an idle server costs.
// usage: live.js TAILBOARD WORKLOADS

import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { get as httpGet } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { eventFile, scalar, summaryRecord } from "../support/events.js";
import { cpuSeconds, get, median, memoryMb, printTable, startTailboard } from "./measure.js";

const [TAGS, STEPS_PER_WRITE, WRITES_PER_S, SECONDS] = [25, 40, 100, 10];
const CLIENTS = 100;
const ASKS = { "the newest point": "last=1", "a chart of all points": "buckets=100" };
const [SETTLE_S, IDLE_S] = [3, 30];

const [tailboard, workloads] = process.argv.slice(2);

/** Made beforehand, so that the writer takes nothing from the clients. */
function prepareWrites() {
  const now = Date.now() / 1000;
  const range = (count) => [...Array(count).keys()];
  const atStep = (step) =>
    range(TAGS).map((tag) =>
      summaryRecord(step, [scalar(`tag_${tag}`, Math.random())], now + step / 1e6),
    );

  return range(WRITES_PER_S * SECONDS + 1).map((write) =>
    Buffer.concat(range(STEPS_PER_WRITE).flatMap((i) => atStep(write * STEPS_PER_WRITE + i))),
  );
}

/** It listens, asks again at every update, and notes what each reply had. */
async function startClient(url, query) {
  const [events] = await once(httpGet(`${url}api/events`), "response");
  const replies = [];
  let [isAsking, isBehind] = [false, false];

  async function ask() {
    for (isAsking = true; isBehind;) {
      isBehind = false;
      const body = await get(`${url}api/scalars?${query}`);
      const { buckets, points } = JSON.parse(body).series[0];
      const lastStep = (buckets?.last_step ?? points.step).at(-1);
      replies.push({ at: performance.now(), writes: Math.floor((lastStep + 1) / STEPS_PER_WRITE) });
    }
    isAsking = false;
  }

  events.on("data", () => {
    isBehind = true;
    return isAsking || ask();
  });
  return { replies, stop: () => events.destroy() };
}

/** For each write, the time until this client had a reply with it. */
function delaysOf({ replies }, writtenAt) {
  let next = 0;

  return writtenAt.map((at, index) => {
    while (next < replies.length && replies[next].writes < index + 2) {
      next++;
    }
    return next < replies.length ? replies[next].at - at : Infinity;
  });
}

async function measureLive(ask) {
  const [first, ...writes] = prepareWrites();
  const folder = mkdtempSync(join(workloads, "live-"));
  const file = eventFile(folder);
  file.append(first);

  const server = await startTailboard(tailboard, folder);
  const clients = [];
  for (let i = 0; i < CLIENTS; i++) {
    clients.push(await startClient(server.url, `tag=tag_${i % TAGS}&${ASKS[ask]}`));
  }
  await sleep(1000);

  const [began, writtenAt] = [performance.now(), []];
  for (const [index, bytes] of writes.entries()) {
    const wait = began + (index * 1000) / WRITES_PER_S - performance.now();
    await (wait > 0 && sleep(wait));
    writtenAt.push(performance.now());
    file.append(bytes);
  }
  const seconds = (performance.now() - began) / 1000;
  await sleep(1000);

  const delays = clients.flatMap((client) => delaysOf(client, writtenAt)).sort((a, b) => a - b);
  const row = {
    "each client asks for": ask,
    "points a second": Math.round((writes.length * STEPS_PER_WRITE * TAGS) / seconds),
    "replies a second": Math.round(clients.flatMap(({ replies }) => replies).length / seconds),
    "median delay": `${median(delays).toFixed(0)} ms`,
    "99th percentile": `${delays[Math.floor(delays.length * 0.99)].toFixed(0)} ms`,
    longest: `${delays.at(-1).toFixed(0)} ms`,
    peak: `${memoryMb(server.pid, "VmHWM").toFixed(0)} MB`,
  };
  clients.forEach((client) => client.stop());
  await server.stop();
  rmSync(folder, { recursive: true });
  return row;
}

async function measureIdle(workload) {
  const server = await startTailboard(tailboard, join(workloads, workload));
  await sleep(SETTLE_S * 1000);

  const before = cpuSeconds(server.pid);
  await sleep(IDLE_S * 1000);
  const row = {
    workload: `\`${workload}\``,
    "share of a core": `${((100 * (cpuSeconds(server.pid) - before)) / IDLE_S).toFixed(2)}%`,
    memory: `${memoryMb(server.pid, "VmRSS").toFixed(0)} MB`,
  };
  await server.stop();
  return row;
}

const rows = [];
for (const ask of Object.keys(ASKS)) {
  rows.push(await measureLive(ask));
}
printTable(`Live, with ${CLIENTS} clients`, rows);
printTable("Idle", await Promise.all(["small", "sweep"].map(measureIdle)));
