// Lays out log folders, serves them, and checks what the API says of them.

import assert from "node:assert/strict";
import { basename, dirname, join } from "node:path";
import { eventFile } from "./events.js";
import { ONLY_POSIX, startServer, tempFolder, until } from "./server.js";
import { writeText } from "./texts.js";

/**
 * Options that put the poll out of reach, so that only inotify can bring a change. A build with no
 * inotify polls often instead.
 */
export const NO_POLL = ["--poll", ONLY_POSIX ? "20ms" : "1h"];

/** Options with which the server learns of no change. */
export const UNWATCHED = ["--no-inotify", "--poll", "1h"];

/** Options that do without inotify, as on a network file system. */
export const ONLY_POLL = ["--no-inotify", "--poll", "20ms"];

/** For a test of each way alone: its name and its options. */
export const MODES = Object.entries({ inotify: NO_POLL, polling: ONLY_POLL });

const DATA_ROUTES = [
  "runs",
  "health",
  "tags",
  "series",
  "scalars",
  "scalars?split=true",
  "scalars?split=true&superseded=true",
  "scalars?buckets=7&x=relative&smooth=0.5",
  "histograms",
  "histograms?bins=4&steps=3",
  "texts",
  "images",
  "audio",
  "pr_curves",
  "layouts",
  "steps",
  "nonfinite",
  "layers",
];

/**
 * Appends to event files below `root`. A key of `logs` is a file's path if it has "tfevents" in it,
 * and otherwise a run's folder. Its value is a Buffer or a list of them. If the value is a string,
 * or comes from `saved`, the key is the path of a text file, which is written anew.
 */
export function writeLogs(root, logs) {
  for (const [name, records] of Object.entries(logs)) {
    const path = join(root, name);
    if (typeof records === "string" || records.saved) {
      writeText(path, records);
      continue;
    }

    const isFile = basename(name).includes("tfevents");
    const file = isFile ? eventFile(dirname(path), basename(path)) : eventFile(path);
    file.append(Buffer.concat([records].flat()));
  }
  return root;
}

/**
 * Starts a server and waits for its first load, so that what the test then writes is news. `how` is
 * as startServer takes it.
 */
export async function serve(t, args, how = {}) {
  const server = await startServer(t, args, how);

  /** The body of `/api/ROUTE`, which must have this status and be valid UTF-8. */
  async function text(route, status = 200) {
    const response = await server.request(`api/${route}`);
    const body = new TextDecoder("utf-8", { fatal: true }).decode(await response.arrayBuffer());
    assert.equal(response.status, status, `${route}: status ${response.status}: ${body}`);
    return body;
  }

  const get = async (route, status) => JSON.parse(await text(route, status));

  /** The list in a reply: its series, runs or tags. */
  const list = async (route) => Object.values(await get(route)).find(Array.isArray);

  /** The entry of a list that must have just one. */
  async function one(route) {
    const entries = await list(route);
    assert.equal(entries.length, 1, `${route} lists ${entries.length} entries`);
    return entries[0];
  }

  /** Each run's scalar values, by its name. */
  async function values() {
    const entries = (await list("runs")).map(({ name }) => [name, []]);
    const byRun = Object.fromEntries(entries);
    for (const { run, points } of await list("scalars")) {
      (byRun[run] ??= []).push(...points.value);
    }
    return byRun;
  }

  await text("tags");
  return { ...server, args, how, text, get, list, one, values };
}

/** Serves a temporary folder, `root`, that holds `logs`. `write` adds to it, like `writeLogs`. */
export async function serveLogs(t, logs, options = [], how = {}) {
  const root = writeLogs(tempFolder(t), logs);
  const server = await serve(t, [root, ...options], how);
  return { ...server, root, write: (more) => writeLogs(root, more) };
}

/** Waits until `probe` gives `expected`. */
export function eventually(probe, expected) {
  return until(async () => {
    assert.deepEqual(await probe(), expected);
    return true;
  });
}

async function allAnswers(server) {
  const { runs, series, points, bytes_read, bytes_total } = await server.get("status");
  const answers = {};

  for (const route of DATA_ROUTES) {
    answers[route] = await server.get(route);
  }
  return { ...answers, status: { runs, series, points, bytes_read, bytes_total } };
}

/** Waits until a server answers just as one that starts now, with no cache. */
export async function assertLikeFresh(t, live) {
  const fresh = await serve(t, [...live.args, "--no-cache"], live.how);
  const expected = await allAnswers(fresh);

  await fresh.stop();
  await until(async () => {
    for (const [route, answer] of Object.entries(await allAnswers(live))) {
      assert.deepEqual({ [route]: answer }, { [route]: expected[route] });
    }
    return true;
  });
}
