// How long replies take, as a client on the same machine sees it.
// usage: queries.js TAILBOARD WORKLOADS

import { join } from "node:path";

import { download, median, printTable, startTailboard } from "./measure.js";

const BUDGET_S = 1;
const BUCKETS = "scalars?tag=loss&buckets=1000";

// Chunks hold 1,024 points. On steps that count from 0, their edges are those of wide buckets, and
// no chunk is opened. On a time axis nearly every bucket's edge cuts one.
const ROUTES = {
  "long-x0.1": [BUCKETS, `${BUCKETS}&x=time`],
  long: [BUCKETS, `${BUCKETS}&x=time`, `${BUCKETS}&smooth=0.6`, "health", "scalars?tag=loss"],
  sweep: [
    "series?run=run_2500&tag=loss",
    "health?run=run_2500",
    "scalars?run_glob=run_250?&tag=loss",
    "series?tag=loss",
    "health",
  ],
};

const [tailboard, workloads] = process.argv.slice(2);

/** The median of as many requests as fit in the time, and at least three. */
async function milliseconds(url) {
  const times = [];

  for (let spent = 0; spent < BUDGET_S || times.length < 3; spent += times.at(-1)) {
    times.push((await download(url)).seconds);
  }
  return median(times) * 1000;
}

const rows = [];
for (const [workload, routes] of Object.entries(ROUTES)) {
  const server = await startTailboard(tailboard, join(workloads, workload));
  for (const route of routes) {
    const time = await milliseconds(`${server.url}api/${route}`);
    rows.push({
      workload: `\`${workload}\``,
      route: `\`${route}\``,
      reply: `${time.toFixed(time < 20 ? 1 : 0)} ms`,
    });
  }
  await server.stop();
}
printTable("Queries", rows);
