// What replies cost in time and memory when they are large, many or stalled.
// usage: replies.js TAILBOARD FOLDER [CASE…]

import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { range } from "../support/checks.js";
import { scalar } from "../support/events.js";
import { writeLogs } from "../support/logs.js";
import { atStep, audio, curve, histogramRows, image, text } from "../support/values.js";
import { cpuSeconds, download, get, median, memoryMb } from "./measure.js";
import { printTable, startTailboard } from "./measure.js";

const ROUNDS = 5;
const LARGE_BYTES = 10e6;

const [tailboard, folder, ...chosen] = process.argv.slice(2);

const megabytes = (size) => `${size.toFixed(0)} MB`;

/** The folder of one run with these records, which is written only once. */
function workload(name, makeRecords) {
  const path = join(folder, name);
  if (!existsSync(path)) {
    rmSync(`${path}.partial`, { recursive: true, force: true });
    renameSync(writeLogs(`${path}.partial`, { run: makeRecords() }), path);
  }
  return path;
}

async function withServer(logs, measure) {
  const server = await startTailboard(tailboard, logs, ["--memory", "16M"]);
  try {
    return await measure(server);
  } finally {
    await server.stop();
  }
}

/** The memory before `action`, its peak meanwhile, and what is left a moment later. */
async function memoryAround({ pid }, action) {
  writeFileSync(`/proc/${pid}/clear_refs`, "5"); // resets the peak
  const before = memoryMb(pid, "VmRSS");
  await action();
  await sleep(500);
  return {
    before: megabytes(before),
    peak: megabytes(memoryMb(pid, "VmHWM")),
    after: megabytes(memoryMb(pid, "VmRSS")),
  };
}

/** A client that asks, and reads nothing. */
async function stall(server, route) {
  const { hostname, port, host } = new URL(server.url);
  const socket = connect(port, hostname).on("error", () => {});

  await once(socket.pause(), "connect");
  socket.write(`GET /${route} HTTP/1.1\r\nHost: ${host}\r\n\r\n`);
  return socket;
}

async function whileStalled(server, routes, action) {
  const sockets = await Promise.all(routes.map((route) => stall(server, route)));
  await action();
  sockets.forEach((socket) => socket.destroy());
}

async function fileRoutes(server, route, key) {
  const { series } = JSON.parse(await get(`${server.url}api/${route}`));
  return series[0][key].map(({ url }) => url);
}

const manySeries = () =>
  workload("series", () =>
    range(100).map((layer) =>
      atStep(0, ...range(1000).map((i) => scalar(`layer_${layer}/${i}`, i))),
    ),
  );

const largeFiles = () =>
  workload("large", () => [
    curve(
      "image",
      range(20).map(() => randomBytes(LARGE_BYTES)),
      { as: image },
    ),
    atStep(0, audio("clip", randomBytes(LARGE_BYTES))),
    atStep(0, text("text", randomBytes(LARGE_BYTES / 2).toString("hex"))),
  ]);

async function events() {
  const rows = range(30).map((i) => [i / 7, (i + 1) / 7, i]);
  const values = range(200).map((i) => histogramRows(`w${i}`, rows));
  const shapes = {
    1: (step) => values.map((value) => atStep(step, value)),
    200: (step) => atStep(step, ...values),
  };

  const table = [];
  for (const [count, records] of Object.entries(shapes)) {
    const logs = workload(`events-${count}`, () => range(200).flatMap(records));
    const row = await withServer(logs, async ({ url, pid }) => {
      const cost = async (route) => {
        const times = [];
        while (times.length < ROUNDS) {
          const before = cpuSeconds(pid);
          await download(url + route);
          times.push(cpuSeconds(pid) - before);
        }
        return `${(1000 * median(times)).toFixed(1)} ms`;
      };
      return {
        "every series": await cost("api/histograms"),
        "one series": await cost("api/histograms?tag=w100"),
        "one, by `/data`": await cost("data/plugin/histograms/histograms?run=run&tag=w100"),
      };
    });
    table.push({ "histograms in an event": count, ...row });
  }
  printTable("Processor time for 200 series of 200 histograms", table);
}

async function scrapes() {
  const table = [];
  for (const route of ["metrics?run=run", "api/series", "api/tags", "api/scalars?format=csv"]) {
    const row = await withServer(manySeries(), (server) =>
      memoryAround(server, () => Promise.all(range(8).map(() => download(server.url + route)))),
    );
    table.push({ route: `\`/${route}\``, ...row });
  }
  printTable("Eight requests at once for 100,000 series", table);
}

async function readers() {
  const cases = {
    "one image": async (server) =>
      Array(20).fill((await fileRoutes(server, "images", "images"))[0]),
    "twenty images": (server) => fileRoutes(server, "images", "images"),
    "one clip": async (server) => Array(20).fill((await fileRoutes(server, "audio", "clips"))[0]),
    "one text": () => Array(20).fill("api/texts"),
  };

  const table = [];
  for (const [name, routesOf] of Object.entries(cases)) {
    const row = await withServer(largeFiles(), async (server) => {
      const routes = await routesOf(server);
      return memoryAround(server, () => whileStalled(server, routes, () => sleep(2000)));
    });
    table.push({ "of 10 MB each": name, ...row });
  }
  printTable("Twenty slow readers", table);
}

/** The time until a route is answered, for a client that asks again when it is refused. */
async function timeUntilAnswered(url) {
  const began = performance.now();
  const seconds = () => (performance.now() - began) / 1000;

  while (seconds() < 15) {
    if (await download(url).catch(() => false)) {
      return `${seconds().toFixed(2)} s`;
    }
    await sleep(100);
  }
  return "over 15 s";
}

async function stalled() {
  const logs = workload("stalled", () => [
    atStep(0, image("image", randomBytes(LARGE_BYTES / 2))),
    ...range(3000).map((step) => atStep(step, ...range(100).map((i) => scalar(`s${i}`, step / 7)))),
  ]);

  const table = [];
  for (const name of ["an image", "a CSV"]) {
    await withServer(logs, async (server) => {
      const [picture] = await fileRoutes(server, "images", "images");
      const route = name === "a CSV" ? "api/scalars?format=csv" : picture;
      const row = { of: name };
      const memory = await memoryAround(server, () =>
        whileStalled(server, Array(450).fill(route), async () => {
          await sleep(3000);
          row["`/api/health` waits"] = await timeUntilAnswered(`${server.url}api/health`);
          row["the same request waits"] = await timeUntilAnswered(server.url + route);
        }),
      );
      table.push({ ...row, ...memory });
    });
  }
  printTable("Three seconds after 450 clients have stopped reading", table);
}

function exported() {
  const pictures = () => range(3).map(() => randomBytes(5 * LARGE_BYTES));
  const logs = workload("export", () => curve("image", pictures(), { as: image }));
  const page = join(folder, "page.html");

  execFileSync(tailboard, ["export", logs, "-o", page, "--no-cache"]);
  printTable("An export of three images of 50 MB", [
    { page: `${(statSync(page).size / 1e6).toFixed(1)} MB` },
  ]);
  rmSync(page);
}

const CASES = { events, scrapes, readers, stalled, exported };

for (const name of chosen.length > 0 ? chosen : Object.keys(CASES)) {
  await CASES[name]();
}
