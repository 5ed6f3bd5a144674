// What each way of starting costs with an empty cache, and again after an append.
// usage: cache.js TAILBOARD CACHE_FOLDER LOGDIR...

import { spawnSync } from "node:child_process";
import { appendFileSync, readFileSync, readdirSync, rmSync, statSync, truncateSync } from "node:fs";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { scalar, summaryRecord } from "../support/events.js";
import { cpuSeconds, median, printTable, startTailboard } from "./measure.js";

const ROUNDS = 5;
const SAVING_MS = 300; // a server writes the cache after its load
const APPENDED_POINTS = 100;

const [tailboard, cache, ...logdirs] = process.argv.slice(2);

function traffic(io) {
  const megabytes = (name) => Number(new RegExp(`${name}: (\\d+)`).exec(io)[1]) / 1e6;
  return { readMb: megabytes("rchar"), writtenMb: megabytes("wchar") };
}

/** A shell's counts include those of the children that it has waited for. */
function command(args, variables = {}) {
  const script = 'TIMEFORMAT="%3U %3S"; time "$@" &>/dev/null; cat /proc/$$/io';
  const { stdout, stderr } = spawnSync("bash", ["-c", script, "bash", tailboard, ...args], {
    encoding: "utf8",
    env: { ...process.env, XDG_CACHE_HOME: cache, ...variables },
  });
  const [user, system] = stderr.split(" ").map(Number);
  return { ms: 1000 * (user + system), ...traffic(stdout) };
}

async function server(logdir) {
  const { pid, stop } = await startTailboard(tailboard, logdir, [], cache);
  await sleep(SAVING_MS);

  const cost = { ms: 1000 * cpuSeconds(pid), ...traffic(readFileSync(`/proc/${pid}/io`, "utf8")) };

  await stop();
  return cost;
}

const WAYS = {
  "`check`": (logdir) => command(["check", logdir]),
  "`status`": (logdir) => command(["status", logdir]),
  "`get /api/series`": (logdir) => command(["get", logdir, "/api/series"]),
  "CGI, `/api/health`": (logdir) =>
    command([], {
      GATEWAY_INTERFACE: "CGI/1.1",
      REQUEST_METHOD: "GET",
      PATH_INFO: "/api/health",
      TAILBOARD_LOGDIR: logdir,
    }),
  "a server's start": server,
};

/** Runs `action` while each run's file has some more points. */
async function withAppend(logdir, action) {
  const files = readdirSync(logdir).map((run) => {
    const path = join(logdir, run, readdirSync(join(logdir, run))[0]);
    return { path, size: statSync(path).size };
  });
  const records = Array.from({ length: APPENDED_POINTS }, (_, at) =>
    summaryRecord(1e7 + at, [scalar("loss", 0.25)]),
  );

  try {
    files.forEach(({ path }) => appendFileSync(path, Buffer.concat(records)));
    return await action();
  } finally {
    files.forEach(({ path, size }) => truncateSync(path, size));
  }
}

async function row(logdir, way) {
  const rounds = [];

  for (let round = 0; round < ROUNDS; round++) {
    rmSync(cache, { recursive: true, force: true });
    const first = await WAYS[way](logdir);
    rounds.push({ first, second: await withAppend(logdir, () => WAYS[way](logdir)) });
  }

  const of = (start, figure) => median(rounds.map((round) => round[start][figure]));
  const cost = (start) =>
    `${of(start, "ms").toFixed(0)} ms, ${of(start, "readMb").toFixed(1)} / ` +
    `${of(start, "writtenMb").toFixed(1)} MB`;
  return {
    workload: `\`${basename(logdir)}\``,
    start: way,
    first: cost("first"),
    second: cost("second"),
    share: `1/${(of("first", "ms") / of("second", "ms")).toFixed(0)}`,
  };
}

const rows = [];
for (const [at, logdir] of logdirs.entries()) {
  for (const way of Object.keys(WAYS).slice(0, at ? 1 : undefined)) {
    rows.push(await row(logdir, way));
  }
}
rmSync(cache, { recursive: true, force: true });
printTable("The cache: processor time, and bytes read / written", rows);
