// What a load and a new point cost in logs of each shape, and in logs ten times as large.
// usage: growth.js TAILBOARD WORKLOADS [SHAPE…]

import { spawnSync } from "node:child_process";
import { on, once } from "node:events";
import { readdirSync, statSync, truncateSync } from "node:fs";
import { get as httpGet } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { eventFile, scalar, summaryRecord } from "../support/events.js";
import { cpuSeconds, get, median, printTable, startTailboard } from "./measure.js";

/** The new point is one of `loss`, unless a `tag` is given. `asks` is a further request. */
const SHAPES = {
  tags: { n: "20,000 tags", logs: ["tags20k", "tags200k"], tag: "grad_norm/layer_7" },
  files: { n: "2,000 files", logs: ["files", "files-x10"] },
  restarts: { n: "2,000 restarts, each in a new file", logs: ["restarts", "restarts-x10"] },
  starts: { n: "2,000 restarts in one file", logs: ["starts", "starts-x10"] },
  runs: { n: "500 runs", logs: ["sweep500", "sweep"] },
  hparams: {
    n: "200 runs of 200 hyperparameters",
    logs: ["hparams200", "hparams2k"],
    asks: "health?limit=1",
  },
  nans: {
    n: "200,000 NaNs",
    logs: ["nans", "nans-x10"],
    value: NaN,
    asks: "nonfinite?run=run_0&tag=loss",
  },
  points: { n: "500,000 points", logs: ["curve", "curve-x10"] },
};

const [LOADS, NEW_POINTS] = [3, 9];
const RUN = "run_0";

/** The alerter rests between two looks, and each point is to get a look of its own. */
const REST = { perWork: 20, leastMs: 70, mostMs: 1100 };

const [tailboard, workloads, ...chosen] = process.argv.slice(2);

function checkMs(logdir) {
  const script = 'TIMEFORMAT="%3U %3S"; time "$@" &>/dev/null';
  const args = ["-c", script, "bash", tailboard, "check", logdir, "--no-cache"];
  const [user, system] = spawnSync("bash", args, { encoding: "utf8" }).stderr.split(" ");
  return 1000 * (Number(user) + Number(system));
}

/** Returns a function that asks what a page with a smoothed chart of the tag asks at an update. */
function openPage(ask, tag) {
  let since = 0;

  return async () => {
    await ask("status");
    const [run] = (await ask(`runs?run=${RUN}`)).runs;
    await ask(`health?run=${RUN}`);
    const tags = await ask(`tags?run=${RUN}&top=2000&since=${since}`);
    since = tags.cursor;

    await ask(`series?run=${RUN}&tag=${tag}`);
    await ask(`scalars?run=${RUN}&tag=${tag}&buckets=600&smooth=0.6`);
    if (run.restarts.length > 0 && !tags.changes_only) {
      await ask(`scalars?run=${RUN}&tag=${tag}&buckets=600&superseded=true&split=true`);
    }
  };
}

async function newPointMs(logdir, { tag = "loss", value = 0.25, asks }) {
  const folder = join(logdir, RUN);
  const file = eventFile(folder, readdirSync(folder).sort().at(-1));
  const { size } = statSync(file.path);
  const server = await startTailboard(tailboard, logdir);
  const ask = async (route) => JSON.parse(await get(`${server.url}api/${route}`));
  const [stream] = await once(httpGet(`${server.url}api/events`), "response");

  try {
    const events = on(stream.setEncoding("utf8"), "data");
    const updatePage = openPage(ask, tag);
    const [run] = (await ask(`runs?run=${RUN}`)).runs;
    const costs = [];

    await updatePage();
    await sleep(REST.mostMs);
    for (let i = 1; i <= NEW_POINTS; i++) {
      const before = cpuSeconds(server.pid);
      const spentMs = () => 1000 * (cpuSeconds(server.pid) - before);
      const { points } = await ask("status");

      file.append(summaryRecord(run.last_step + i, [scalar(tag, value)], run.last_time + i / 10));
      do {
        await events.next();
      } while ((await ask("status")).points === points);
      await updatePage();
      await (asks && ask(asks));
      await sleep(Math.min(Math.max(REST.perWork * spentMs(), REST.leastMs), REST.mostMs));
      costs.push(spentMs());
    }
    return median(costs);
  } finally {
    stream.destroy();
    await server.stop();
    truncateSync(file.path, size);
  }
}

function row(n, [small, large], digits) {
  return {
    N: n,
    "at N": `${small.toFixed(digits)} ms`,
    "at 10 N": `${large.toFixed(digits)} ms`,
    ratio: `${(large / small).toFixed(1)}x`,
  };
}

const [loads, updates] = [[], []];
for (const name of chosen.length > 0 ? chosen : Object.keys(SHAPES)) {
  const shape = SHAPES[name];
  const [small, large] = shape.logs.map((workload) => join(workloads, workload));
  const loadMs = (logdir) => median(Array.from({ length: LOADS }, () => checkMs(logdir)));

  loads.push(row(shape.n, [loadMs(small), loadMs(large)], 0));
  updates.push(row(shape.n, [await newPointMs(small, shape), await newPointMs(large, shape)], 1));
}
printTable("`check`, in processor time", loads);
printTable("A new point with the page open, in the server's processor time", updates);
