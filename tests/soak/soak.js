// Keeps a server busy for a long time, and checks that its memory and descriptors stay level.
//
// Each run is deleted after a while and another begins, so the data stays the same size, and any
// growth is a leak.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { copyFileSync, readdirSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { median, memoryMb } from "../bench/measure.js";
import { env } from "../servers/programs.js";
import { column, range, sum } from "../support/checks.js";
import { eventFile, scalar, summaryRecord } from "../support/events.js";
import { eventually } from "../support/logs.js";
import { startServer, tempFolder, until } from "../support/server.js";
import { floats, image, text } from "../support/values.js";
import { exchange, open, sendOnly } from "../support/wire.js";

const SECONDS = Number(process.env.SOAK_SECONDS ?? 600);
const WRITERS = 8;
const TAGS = 40;
const TICK_MS = 100;
const RUN_TICKS = 240;
const WRK_CONNECTIONS = 4;
const PERIODS = 10;

/** The allocator keeps some of what is freed, and takes the first periods to settle. */
const SETTLED_PERIOD = 3;
const SLACK_MB = 2;

function valuesAt(step) {
  const curves = range(TAGS - 1).map((index) => scalar(`metric/${index}`, Math.random()));
  const rare = [floats("weights", range(200).map(Math.random)), text("note", `step ${step}`)];

  return [
    scalar("loss", step > RUN_TICKS * 0.9 ? NaN : 1 / (1 + step)),
    ...curves,
    ...(step % 20 === 0 ? [...rare, image("sample", "GIF89a")] : []),
  ];
}

/** Writes runs one after another, and resolves to how many points it has left on disk. */
async function write(root, index, isOver) {
  let left = 0;

  for (let number = 0; !isOver(); number++) {
    const folder = join(root, `writer-${index}/run-${number}`);
    const file = eventFile(folder);
    rmSync(join(dirname(folder), `run-${number - 1}`), { recursive: true, force: true });
    left = 0;

    // The first runs differ in length, so that the writers end theirs in turn.
    const ticks = number === 0 ? (RUN_TICKS * (index + 1)) / WRITERS : RUN_TICKS;
    for (let step = 0; step < ticks && !isOver(); step++) {
      const values = valuesAt(step);
      file.append(summaryRecord(step, values));
      left += values.length;

      // As rsync does.
      if (step === RUN_TICKS / 2) {
        copyFileSync(file.path, join(folder, ".copy"));
        renameSync(join(folder, ".copy"), file.path);
      }
      await sleep(TICK_MS);
    }
  }
  return left;
}

/** Clients that stall, vanish or are refused. Resolves to how many there were. */
async function misbehave(server, headers, isOver) {
  let count = 0;

  while (!isOver()) {
    const vanishing = [
      await open(server, "api/events", { headers }),
      await open(server, "api/scalars", { headers }),
      await sendOnly(server, "GET /api/ru"),
    ];
    const refused = [
      await exchange(server, "api/runs"),
      await exchange(server, "api/runs?run=none", { headers }),
      await exchange(server, `api/runs?${"x".repeat(70_000)}`, { headers }),
    ];

    assert.deepEqual(column(refused, "status"), [401, 404, 414]);
    await sleep(5 * TICK_MS);
    vanishing.forEach(({ socket }) => socket?.destroy());
    count += vanishing.length + refused.length;
  }
  return count;
}

async function runWrk(server, headers) {
  const script = fileURLToPath(new URL("routes.lua", import.meta.url));
  const args = ["-t1", `-c${WRK_CONNECTIONS}`, `-d${SECONDS}s`, "--timeout=20s", "-s", script];
  const sent = Object.entries(headers).flatMap(([name, value]) => ["-H", `${name}: ${value}`]);
  const { origin } = new URL(server.url);

  return (await promisify(execFile)("wrk", [...args, ...sent, origin], { env })).stdout;
}

const entriesOf = ({ pid }, name) => readdirSync(`/proc/${pid}/${name}`).length;
const holdings = (server) => ({ fds: entriesOf(server, "fd"), threads: entriesOf(server, "task") });

/** For each period, the medians of a sample a second. */
async function watch(server, status) {
  const start = Date.now();
  const periods = [];

  while (periods.length < PERIODS) {
    const end = start + (1000 * SECONDS * (periods.length + 1)) / PERIODS;
    const samples = [];
    while (Date.now() < end || samples.length === 0) {
      await sleep(1000);
      const mb = Number(memoryMb(server.pid, "VmRSS").toFixed(1));
      samples.push({ mb, ...holdings(server), points: (await status()).points });
    }

    const medians = Object.keys(samples[0]).map((key) => [key, median(column(samples, key))]);
    periods.push(Object.fromEntries(medians));
    console.log(`period ${periods.length} of ${PERIODS}:`, periods.at(-1));
  }
  return periods;
}

test(`memory and descriptors stay level for ${SECONDS} s`, async (t) => {
  const root = tempFolder(t);
  const server = await startServer(t, [root, "--host", "0.0.0.0"]);
  const token = new URL(server.url).searchParams.get("token");
  const headers = { authorization: `Bearer ${token}`, "accept-encoding": "gzip" };
  const status = async () => JSON.parse((await exchange(server, `api/status?token=${token}`)).body);

  await sleep(1000);
  const atRest = holdings(server);
  let isDone = false;
  const isOver = () => isDone;
  const writers = range(WRITERS).map((index) => write(root, index, isOver));
  const rude = misbehave(server, headers, isOver);

  // Until then wrk would ask for a tag that is not there.
  await until(async () => (await status()).points > WRITERS * TAGS);
  const [periods, report] = await Promise.all([
    watch(server, status),
    runWrk(server, headers),
  ]).finally(() => (isDone = true));
  console.log(`${report}${await rude} clients stalled, vanished or were refused`);

  const written = sum(await Promise.all(writers));
  await eventually(async () => (await status()).points, written);
  await eventually(() => holdings(server), atRest);
  console.log("at rest, before and after:", atRest);

  assert.doesNotMatch(report, /Non-2xx|Socket errors/);
  assert.ok(periods.at(-1).mb <= periods[SETTLED_PERIOD].mb + SLACK_MB, "memory grew");
});
