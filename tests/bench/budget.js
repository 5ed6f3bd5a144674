// What --memory does to the peak, and to the time of loading and of exporting every point.
// usage: budget.js TAILBOARD WORKLOADS

import { join } from "node:path";

import { download, get, median, memoryMb, printTable, startTailboard } from "./measure.js";

const ROUNDS = 3;

const CASES = [
  ["torch", "128M"],
  ["torch", "16M"],
  ["long", "128M"],
  ["long-x10", "128M"],
  ["sweep", "16M"],
];

const [tailboard, workloads] = process.argv.slice(2);

async function measure(workload, budget) {
  const start = () => startTailboard(tailboard, join(workloads, workload), ["--memory", budget]);
  const loads = [];

  // Round 0 only warms the page cache.
  for (let round = 0; round <= ROUNDS; round++) {
    const server = await start();
    loads.push(server.seconds);
    await server.stop();
  }

  const server = await start();
  const status = JSON.parse(await get(`${server.url}api/status`));
  const csv = await download(`${server.url}api/scalars?format=csv`);
  const peakMb = memoryMb(server.pid, "VmHWM");
  await server.stop();

  return {
    workload: `\`${workload}\``,
    "`--memory`": budget,
    load: `${median(loads.slice(1)).toFixed(2)} s`,
    spilled: `${(status.spilled_bytes / 1e6).toFixed(0)} MB`,
    "CSV, points a second": `${(status.points / csv.seconds / 1e6).toFixed(1)} million`,
    "peak, after both": `${peakMb.toFixed(0)} MB`,
  };
}

const rows = [];
for (const [workload, budget] of CASES) {
  rows.push(await measure(workload, budget));
}
printTable("The memory budget", rows);
