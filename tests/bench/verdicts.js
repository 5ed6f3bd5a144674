// What judging adds to a load, and what a new point costs in runs of several lengths.
// usage: verdicts.js TAILBOARD WORKLOADS

import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { eventFile, scalar, summaryRecord } from "../support/events.js";
import { cpuSeconds, get, median, printTable, startTailboard } from "./measure.js";

const ROUNDS = 9;
const LENGTHS = ["long-x0.0001", "long-x0.001", "long-x0.01", "long-x0.1", "long"];
const [NEW_POINTS, PAUSE_MS] = [100, 30];

const [tailboard, workloads] = process.argv.slice(2);

function seconds(...args) {
  const began = performance.now();
  spawnSync(tailboard, args, { stdio: "ignore" });
  return (performance.now() - began) / 1000;
}

function checkAgainstLoad(workload) {
  const logdir = join(workloads, workload);
  const rounds = Array.from({ length: ROUNDS }, () => ({
    load: seconds("get", logdir, "/api/status", "--no-cache"),
    check: seconds("check", logdir, "--no-cache"),
  }));

  return {
    workload: `\`${workload}\``,
    "bare load": `${median(rounds.map(({ load }) => load)).toFixed(2)} s`,
    "`check`": `${median(rounds.map(({ check }) => check)).toFixed(2)} s`,
    ratio: `${median(rounds.map(({ load, check }) => check / load)).toFixed(2)}x`,
  };
}

/** The server judges a run whenever it changes, so that it can raise alerts. */
async function costOfNewPoint(workload) {
  const copy = mkdtempSync(join(workloads, "growing-"));
  cpSync(join(workloads, workload), copy, { recursive: true });
  const server = await startTailboard(tailboard, copy);
  const run = async () => JSON.parse(await get(`${server.url}api/runs`)).runs[0];

  try {
    const { name, last_step: lastStep, last_time: lastTime } = await run();
    const file = eventFile(join(copy, name), readdirSync(join(copy, name))[0]);
    const before = cpuSeconds(server.pid);
    for (let i = 1; i <= NEW_POINTS; i++) {
      file.append(summaryRecord(lastStep + i, [scalar("loss", 0.1)], lastTime + i / 10));
      await sleep(PAUSE_MS);
    }
    const spent = cpuSeconds(server.pid) - before;

    if ((await run()).last_step !== lastStep + NEW_POINTS) {
      throw new Error("the server has not read all the new points");
    }
    return { steps: lastStep + 1, milliseconds: (1000 * spent) / NEW_POINTS };
  } finally {
    await server.stop();
    rmSync(copy, { recursive: true });
  }
}

printTable("Judging after a load", ["torch", "sweep"].map(checkAgainstLoad));

const costs = [];
for (const workload of LENGTHS) {
  costs.push(await costOfNewPoint(workload));
}
printTable(
  "A new point",
  costs.map(({ steps, milliseconds }) => ({
    "steps so far": steps.toLocaleString("en"),
    "processor time": `${milliseconds.toFixed(2)} ms`,
    "over the shortest": `${(milliseconds / costs[0].milliseconds).toFixed(1)}x`,
  })),
);
