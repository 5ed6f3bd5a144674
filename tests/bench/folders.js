// What large and busy folder trees cost a running server.
// usage: folders.js TAILBOARD SCRATCH_FOLDER

import * as fs from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { range } from "../support/checks.js";
import { bytesReadBy, writeHugeFiles, writeSmallFiles } from "../support/data-set.js";
import { eventFile, scalar, summaryRecord } from "../support/events.js";
import { cpuSeconds, get, median, printTable, startTailboard } from "./measure.js";

const [CHECKPOINT_FILES, DATA_FILES] = [100_000, 100_000];
const [SETTLE_MS, IDLE_MS] = [5000, 60_000];
const [WRITES, WRITE_PAUSE_MS] = [300, 40];
const [BATCHES, RUNS_PER_BATCH, RUN_PAUSE_MS] = [5, 1000, 5];

const [tailboard, scratch] = process.argv.slice(2);

const point = () => summaryRecord(0, [scalar("x", 1)]);

/** Resolves to the processor time that the server uses during some work, and its share of a core. */
async function costOf(server, work) {
  const [beganS, beganMs] = [cpuSeconds(server.pid), performance.now()];

  await work();
  const ms = (cpuSeconds(server.pid) - beganS) * 1000;
  return { ms, share: `${((100 * ms) / (performance.now() - beganMs)).toFixed(2)}%` };
}

/** How long points take to show: the median and the longest. `meanwhile` runs before each write. */
async function latencyOf(server, log, meanwhile = () => {}) {
  const points = async () => JSON.parse(await get(`${server.url}api/status`)).points;
  const delays = [];

  for (const index of range(WRITES)) {
    const before = await points();
    meanwhile(index);
    log.append(point());

    const began = performance.now();
    while ((await points()) === before) {
      await sleep(1);
    }
    delays.push(performance.now() - began);
    await sleep(WRITE_PAUSE_MS);
  }
  return `${median(delays).toFixed(0)} ms, ${Math.max(...delays).toFixed(0)} ms`;
}

/** Starts a server on a new folder that `fill` has filled, and leaves nothing behind. */
async function withServer(fill, use) {
  fs.rmSync(scratch, { recursive: true, force: true });
  fs.mkdirSync(scratch, { recursive: true });
  fill();
  await sleep(SETTLE_MS);

  const server = await startTailboard(tailboard, scratch);
  try {
    await use(server);
  } finally {
    await server.stop();
    fs.rmSync(scratch, { recursive: true });
  }
}

async function amongCheckpoints(name, folderOf) {
  function addShards(count, first) {
    for (const index of range(count, first)) {
      const folder = join(scratch, folderOf(index));
      fs.mkdirSync(folder, { recursive: true });
      fs.writeFileSync(join(folder, `shard-${index}`), "");
    }
  }

  await withServer(
    () => addShards(CHECKPOINT_FILES, 0),
    async (server) => {
      const log = eventFile(scratch);
      await sleep(SETTLE_MS);
      const idle = await costOf(server, () => sleep(IDLE_MS));
      const calm = await latencyOf(server, log);
      const busy = await latencyOf(server, log, (n) => addShards(10, CHECKPOINT_FILES + 10 * n));

      console.log(
        `| ${name} | ${server.seconds.toFixed(2)} s | ${idle.share} | ${calm} | ${busy} |`,
      );
    },
  );
}

async function amongData() {
  function fill() {
    writeSmallFiles(scratch, DATA_FILES);
    writeHugeFiles(scratch);
  }

  await withServer(fill, async (server) => {
    const loaded = bytesReadBy(server.pid);
    const idle = await costOf(server, () => sleep(IDLE_MS));

    printTable("Among 100,000 small data files, and four of 50 GB", [
      {
        load: `${server.seconds.toFixed(2)} s`,
        "read, for each file": `${(loaded / DATA_FILES).toFixed(0)} bytes`,
        memory: `${server.peakMb.toFixed(0)} MB`,
        idle: idle.share,
        "read while idle": `${bytesReadBy(server.pid) - loaded} bytes`,
      },
    ]);
  });
}

async function addRuns(first) {
  for (const index of range(RUNS_PER_BATCH, first)) {
    eventFile(join(scratch, `run${index}`)).append(point());
    await sleep(RUN_PAUSE_MS);
  }
}

console.log("| checkpoint files | load | idle | a point shows | while more are written |");
console.log("| --- | --- | --- | --- | --- |");
await amongCheckpoints("in one folder", () => ".");
await amongCheckpoints("in 10,000 folders", (index) =>
  join(...[1000, 10].map((size) => `${Math.floor(index / size)}`)),
);
await amongData();

await withServer(
  () => {},
  async (server) => {
    console.log();
    for (const first of range(BATCHES).map((batch) => batch * RUNS_PER_BATCH)) {
      const { ms, share } = await costOf(server, () => addRuns(first));
      console.log(`${RUNS_PER_BATCH} runs after ${first}: ${ms.toFixed(0)} ms, ${share} of a core`);
    }
  },
);
