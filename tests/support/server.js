// Runs the real binary for a test: temporary folders, a server on a free port, and polling.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

/** Most waits are short, and a probe that keeps failing would take a core from what it waits for. */
const FIRST_PAUSE_MS = 10;
const LONGEST_PAUSE_MS = 80;

/** Only ends a wait that would otherwise never end. It is below the minute of an alert's hold. */
export const PATIENCE_MS = 45_000;
export const SANITIZER_REPORT = /Sanitizer|runtime error:/;

const repository = fileURLToPath(new URL("../..", import.meta.url));

// A test's alerts must not reach the phone of whoever runs it.
delete process.env.TAILBOARD_NOTIFY;

// Nor may a test's logs fill that person's cache.
process.env.XDG_CACHE_HOME = join(repository, "build/results/cache");

export const binary = resolve(process.env.TAILBOARD ?? join(repository, "build/tailboard"));

/** A test's options, for one that looks at the process itself and would see qemu's instead. */
export const UNLESS_EMULATED = { skip: process.env.EMULATED && "the process is the emulator's" };

/** Whether the program has only the fallbacks of server/os. */
export const ONLY_POSIX = Boolean(process.env.ONLY_POSIX);

/** A test's options, for one about something that docs/building.md says the fallbacks lack. */
export const ON_LINUX = { skip: ONLY_POSIX && "the fallbacks lack it" };

/** The path of a log folder written by a real framework; with no name, the folder of them all. */
export function fixture(name = "") {
  return join(repository, "tests/fixtures", name);
}

/** An empty folder that is removed when the test `t` ends. */
export function tempFolder(t) {
  const path = mkdtempSync(join(tmpdir(), "tailboard-test-"));
  t.after(() => rmSync(path, { recursive: true, force: true }));
  return path;
}

/**
 * Calls `probe` until it gives something truthy, and returns that. A probe that throws is tried
 * again too, so it may hold assertions; its last error is the one reported.
 */
export async function until(probe, patienceMs = PATIENCE_MS) {
  const deadline = Date.now() + patienceMs;

  for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(1.5 * pauseMs, LONGEST_PAUSE_MS)) {
    let failure;
    try {
      const result = await probe();
      if (result) {
        return result;
      }
    } catch (error) {
      failure = error;
    }

    if (Date.now() > deadline) {
      throw failure ?? new Error(`never became true: ${probe}`);
    }
    await sleep(pauseMs);
  }
}

const serversOf = new WeakMap();

/** One hook stops all of a test's servers, since the hooks after a failed one do not run. */
function expectCleanExit(t, server) {
  if (!serversOf.has(t)) {
    serversOf.set(t, []);
    t.after(async () => {
      const servers = serversOf.get(t);
      const statuses = await Promise.all(servers.map(({ stop }) => stop()));

      servers.forEach(({ log }, index) => {
        assert.doesNotMatch(log(), SANITIZER_REPORT, log());
        assert.equal(statuses[index], 0, `the server exited with ${statuses[index]}: ${log()}`);
      });
    });
  }
  serversOf.get(t).push(server);
}

/**
 * Starts `tailboard ARGS…`, on a free port unless `args` say where, and waits until it listens.
 * It is stopped when the test `t` ends, which fails unless it exits with 0 and no sanitizer report.
 * `wrapper` is a command that executes it, such as prlimit.
 */
export async function startServer(t, args, { env = {}, wrapper = [] } = {}) {
  const [program, ...words] = [...wrapper, binary, ...args];
  const hasPlace = args.some((word) => /^--(port|socket)(=|$)/.test(word));
  const child = spawn(program, hasPlace ? words : [...words, "--port", "0"], {
    env: { ...process.env, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const closed = once(child, "close");

  let log = "";
  child.stderr.setEncoding("utf8").on("data", (text) => (log += text));

  /** Resolves to the exit status, or to null if a signal ended the process. */
  async function stop(signal = "SIGTERM") {
    const watchdog = setTimeout(() => child.kill("SIGKILL"), PATIENCE_MS);
    child.kill(signal);
    const [status] = await closed;
    clearTimeout(watchdog);
    return status;
  }
  expectCleanExit(t, { stop, log: () => log });

  const [line] = await Promise.race([once(createInterface(child.stdout), "line"), closed]);
  const url = /^tailboard: serving (\S+)$/.exec(line)?.[1];
  if (!url) {
    throw new Error(`the server did not start (${line}): ${log}`);
  }

  /** The raw response for a route such as "api/runs", which is relative to the server's URL. */
  function request(route, options) {
    return fetch(new URL(route, url), options);
  }

  /** The parsed body of a route that must succeed. */
  async function json(route) {
    const response = await request(route);
    if (!response.ok) {
      throw new Error(`${route}: status ${response.status}: ${await response.text()}`);
    }
    return response.json();
  }

  return { url, pid: child.pid, request, json, stop, log: () => log };
}
