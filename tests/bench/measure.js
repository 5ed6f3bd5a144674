// What the benchmarks share: starting the programs, timing them, and printing tables.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { Agent, get as httpGet } from "node:http";
import { createInterface } from "node:readline";

/** A figure of /proc/PID/status that is in kB, as megabytes. */
export function memoryMb(pid, name) {
  const status = readFileSync(`/proc/${pid}/status`, "utf8");
  return (Number(new RegExp(`${name}:\\s+(\\d+)`).exec(status)[1]) * 1024) / 1e6;
}

/** The processor time of all threads that are alive, to the nanosecond. */
export function cpuSeconds(pid) {
  const paths = readdirSync(`/proc/${pid}/task`).map((id) => `/proc/${pid}/task/${id}/schedstat`);
  const times = paths.filter(existsSync).map((path) => parseInt(readFileSync(path, "utf8")));
  return times.reduce((sum, time) => sum + time / 1e9, 0);
}

export function median(values) {
  return [...values].sort((a, b) => a - b)[Math.floor(values.length / 2)];
}

/** Each row is an object whose keys are the columns. */
export function printTable(title, rows) {
  const columns = Object.keys(rows[0]);
  const lines = [columns, columns.map(() => "---"), ...rows.map(Object.values)];

  console.log(`\n## ${title}\n`);
  lines.forEach((cells) => console.log(`| ${cells.join(" | ")} |`));
}

const agent = new Agent({ keepAlive: true });

/** This costs the client far less time than `fetch`. */
async function receive(url, onPiece) {
  const [response] = await once(httpGet(url, { agent }), "response");
  if (response.statusCode !== 200) {
    throw new Error(`${url}: status ${response.statusCode}`);
  }
  await once(response.on("data", onPiece), "end");
}

/** Resolves to a URL's body. */
export async function get(url) {
  const pieces = [];
  await receive(url, (piece) => pieces.push(piece));
  return Buffer.concat(pieces);
}

/** Times a reply, and keeps none of it. */
export async function download(url) {
  const began = performance.now();
  await receive(url, () => {});
  return { seconds: (performance.now() - began) / 1000 };
}

/** Times a program until it prints "done". */
export async function timeCommand(program, args) {
  const began = performance.now();
  await lineMatching(spawn(program, args).stdout, /done/);
  return { seconds: (performance.now() - began) / 1000 };
}

async function lineMatching(stream, pattern) {
  for await (const line of createInterface(stream)) {
    if (pattern.test(line)) {
      return pattern.exec(line);
    }
  }
  throw new Error(`the program ended without printing ${pattern}`);
}

async function launch(program, args, env, untilLoaded) {
  const began = performance.now();
  const child = spawn(program, args, { env });
  const closed = once(child, "close");
  const stop = () => child.kill("SIGKILL") && closed;

  try {
    const url = await untilLoaded(child);
    const seconds = (performance.now() - began) / 1000;
    return { url, pid: child.pid, seconds, peakMb: memoryMb(child.pid, "VmHWM"), stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

/**
 * Resolves once everything is loaded. `seconds` counts from the start of the process. It has no cache
 * unless a folder is given for that.
 */
export function startTailboard(program, logdir, options = [], cache = undefined) {
  const args = [logdir, "--port", "0", ...options, ...(cache ? [] : ["--no-cache"])];
  const env = { ...process.env, XDG_CACHE_HOME: cache };

  return launch(program, args, env, async (child) => {
    const [, url] = await lineMatching(child.stdout, /serving (\S+)/);
    await get(`${url}api/runs?limit=0`); // waits for the first load
    return url;
  });
}

export function startRustLoader(program, logdir, options = []) {
  const args = ["--logdir", logdir, "--host", "127.0.0.1", "--port", "0", "--reload", "once", "-v"];
  return launch(program, [...args, ...options], process.env, (child) =>
    lineMatching(child.stderr, /Finished load cycle/),
  );
}
