// Following logs as they change. Unless a test is about the poll, inotify alone must bring the news.

import assert from "node:assert/strict";
import * as fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertHas, column, range } from "../support/checks.js";
import { scalar, summaryRecord } from "../support/events.js";
import {
  NO_POLL,
  UNWATCHED,
  ONLY_POLL,
  assertLikeFresh,
  eventually,
  serve,
  serveLogs,
  writeLogs,
} from "../support/logs.js";
import { tempFolder, until } from "../support/server.js";
import { T0, atStep, curve, point, text } from "../support/values.js";

/** Serves the run "a" with the values 1 and 2. `at` gives the path of a name below the root. */
async function follow(t, options = NO_POLL) {
  const server = await serveLogs(t, { "a/tfevents": [point(1), point(2)] }, options);
  const at = (name) => join(server.root, name);
  return { ...server, at, shows: (expected) => eventually(server.values, expected) };
}

test("new records, files and runs show, and raise the revision", async (t) => {
  const server = await follow(t);
  const { revision } = await server.get("status");

  server.write({ "a/tfevents": point(3) });
  await server.shows({ a: [1, 2, 3] });
  server.write({ "a/tfevents.2": point(4), "deep/er/still": point(5), empty: [] });
  await server.shows({ a: [1, 2, 3, 4], "deep/er/still": [5], empty: [] });
  server.write({ "deep/er/still": point(6), empty: point(7) });
  await server.shows({ a: [1, 2, 3, 4], "deep/er/still": [5, 6], empty: [7] });

  assert.ok((await server.get("status")).revision > revision);
  await assertLikeFresh(t, server);
});

test("a half-written record waits, and is no damage", async (t) => {
  const server = await follow(t);
  const pending = point(3);
  let size = fs.statSync(server.at("a/tfevents")).size;

  for (const piece of [pending.subarray(0, 5), pending.subarray(5, 20), pending.subarray(20, -1)]) {
    server.write({ "a/tfevents": piece });
    size += piece.length;
    await eventually(async () => (await server.get("status")).bytes_total, size);
    assertHas(await server.one("runs"), { last_step: 2, notices: [] });
  }
  server.write({ "a/tfevents": pending.subarray(-1) });
  await server.shows({ a: [1, 2, 3] });
});

test("a root that is not there yet is announced, waited for, and may be made anew", async (t) => {
  const parent = tempFolder(t);
  const server = await serve(t, [join(parent, "not/yet"), ...NO_POLL]);
  await until(() => /not\/yet does not exist yet/.test(server.log()));

  for (const step of [1, 2]) {
    writeLogs(parent, { "not/yet/run": point(step) });
    await eventually(server.values, { run: [step] });
    fs.rmSync(join(parent, "not"), { recursive: true });
    await eventually(server.values, {});
  }
});

test("an empty root is announced and waited for", async (t) => {
  const server = await serveLogs(t, {}, NO_POLL);

  await until(() => /no event files or text logs in .* yet/.test(server.log()));
  server.write({ ".": point(1) });
  await eventually(server.values, { ".": [1] });
});

/** Ways to give a file other contents. */
const REPLACEMENTS = {
  "truncated and rewritten": fs.writeFileSync,
  "deleted and made anew"(path, bytes) {
    fs.rmSync(path);
    fs.writeFileSync(path, bytes);
  },
  "replaced as rsync does it"(path, bytes) {
    const hidden = join(path, "../.tfevents.partial");
    fs.writeFileSync(hidden, bytes);
    fs.renameSync(hidden, path);
  },
};

for (const [how, replace] of Object.entries(REPLACEMENTS)) {
  test(`a file that is ${how} is read again, whatever its new size`, async (t) => {
    const server = await follow(t);

    for (const steps of [[3, 4], [3, 5, 6], [3, 5, 6, 7], [3], [], [8]]) {
      replace(server.at("a/tfevents"), Buffer.concat(steps.map(point)));
      await server.shows({ a: steps });
    }
    server.write({ "a/tfevents": point(9) });
    await server.shows({ a: [8, 9] });
    await assertLikeFresh(t, server);
  });
}

test("a file that is cut back inside a record loses that record", async (t) => {
  const server = await follow(t);

  fs.truncateSync(server.at("a/tfevents"), point(1).length + 15);
  await server.shows({ a: [1] });
  await assertLikeFresh(t, server);
});

test("a deleted file takes its points along, and gives back those that it superseded", async (t) => {
  const server = await follow(t);

  server.write({ "a/tfevents.2": curve("x", [8, 9], { time: T0 + 100 }) });
  await server.shows({ a: [8, 9] });
  fs.rmSync(server.at("a/tfevents.2"));
  await server.shows({ a: [1, 2] });
  await assertLikeFresh(t, server);

  fs.rmSync(server.at("a/tfevents"));
  await server.shows({});
  assertHas(await server.get("status"), { runs: 0, series: 0, points: 0, bytes_total: 0 });
});

test("a folder that is moved is followed under its new name, or no more", async (t) => {
  const server = await follow(t);
  const outside = tempFolder(t);

  server.write({ "a/sub": point(5) });
  await server.shows({ a: [1, 2], "a/sub": [5] });
  fs.renameSync(server.at("a"), server.at("b"));
  server.write({ a: point(9) });
  await server.shows({ a: [9], b: [1, 2], "b/sub": [5] });
  server.write({ "b/tfevents": point(3), "b/sub": point(6) });
  await server.shows({ a: [9], b: [1, 2, 3], "b/sub": [5, 6] });

  fs.renameSync(server.at("b"), join(outside, "b"));
  await server.shows({ a: [9] });
});

test("new links are followed, and so are writes behind them", async (t) => {
  const server = await follow(t);
  const outside = writeLogs(tempFolder(t), { folder: point(5), tfevents: point(3) });

  fs.symlinkSync(join(outside, "folder"), server.at("b"));
  fs.symlinkSync(join(outside, "tfevents"), server.at("a/tfevents.link"));
  await server.shows({ a: [1, 2, 3], b: [5] });
  writeLogs(outside, { folder: point(6), tfevents: point(4) });
  await server.shows({ a: [1, 2, 3, 4], b: [5, 6] });

  fs.unlinkSync(server.at("b"));
  await server.shows({ a: [1, 2, 3, 4] });
});

test("a dangling link is followed once its target appears, however often", async (t) => {
  const server = await follow(t);
  const outside = tempFolder(t);

  fs.symlinkSync(join(outside, "not/yet/folder"), server.at("b"));
  fs.symlinkSync(join(outside, "not/yet/tfevents"), server.at("a/tfevents.link"));
  for (const step of [3, 4]) {
    await eventually(async () => (await server.one("runs")).state, "warning");
    writeLogs(outside, { "not/yet/folder": point(5), "not/yet/tfevents": point(step) });
    await server.shows({ a: [1, 2, step], b: [5] });
    fs.rmSync(join(outside, "not"), { recursive: true });
  }
});

test("a folder goes by a link's name once its own has gone", async (t) => {
  const server = await follow(t);
  const outside = join(tempFolder(t), "a");

  fs.symlinkSync(outside, server.at("kept"));
  fs.renameSync(server.at("a"), outside);
  await server.shows({ kept: [1, 2] });
  fs.renameSync(outside, server.at("a"));
  await server.shows({ a: [1, 2] });
});

test("an older file that keeps growing beside a newer one is still read", async (t) => {
  const server = await follow(t);

  server.write({ "a/tfevents.2": atStep(50, scalar("y", 50)) });
  await server.shows({ a: [1, 2, 50] });
  server.write({ "a/tfevents": point(3) });
  await server.shows({ a: [1, 2, 3, 50] });
});

test("files and folders whose names are not UTF-8 are followed", async (t) => {
  const server = await follow(t);
  const at = (name) => Buffer.concat([Buffer.from(server.root), Buffer.from(name, "latin1")]);

  fs.mkdirSync(at("/caf\xe9"));
  fs.writeFileSync(at("/caf\xe9/tfevents\xff"), point(3));
  await server.shows({ a: [1, 2], "caf\\xe9": [3] });
  fs.appendFileSync(at("/caf\xe9/tfevents\xff"), point(4));
  fs.symlinkSync("nowhere", at("/caf\xe9/tfevents\xfe"));
  await server.shows({ a: [1, 2], "caf\\xe9": [3, 4] });
  await assertLikeFresh(t, server);
  fs.rmSync(at("/caf\xe9"), { recursive: true });
  await server.shows({ a: [1, 2] });
});

test("negative steps, wall times that are no times, and a wrong clock lose no point", async (t) => {
  const server = await follow(t);
  const times = [NaN, 0, -5, Infinity, Date.now() / 1000 + 86_400, T0];

  for (const [index, time] of times.entries()) {
    server.write({ b: summaryRecord(index - 10, [scalar("x", index)], time) });
    await server.shows({ a: [1, 2], b: range(index + 1) });
  }
  const { active, first_time, last_step, notices } = await server.one("runs?run=b");
  assert.deepEqual([active, first_time, last_step], [false, T0, -5]);
  assert.deepEqual(column(notices, "kind"), ["clock"]);
  assert.deepEqual((await server.one("scalars?run=b")).points.step, range(6, -10));
  await assertLikeFresh(t, server);
});

test("the poll sees a replacement of the same size and date", async (t) => {
  const server = await follow(t, ONLY_POLL);
  const path = server.at("a/tfevents");

  for (const steps of [range(2, 3), range(2, 5)]) {
    fs.writeFileSync(path, Buffer.concat(steps.map(point)));
    fs.utimesSync(path, 1000, 1000);
    await server.shows({ a: steps });
  }
});

test("a link to an event file in the same folder adds nothing", async (t) => {
  const server = await follow(t);

  // One link sorts before its target, and one after.
  fs.symlinkSync("tfevents", server.at("a/latest.tfevents"));
  fs.symlinkSync("tfevents", server.at("a/tfevents.latest"));
  server.write({ "a/tfevents": point(3), b: point(4) });
  await server.shows({ a: [1, 2, 3], b: [4] });
  await assertLikeFresh(t, server);
});

test("a root that is a link follows it to its next target", async (t) => {
  const parent = writeLogs(tempFolder(t), { monday: point(1), tuesday: point(2) });
  const latest = join(parent, "latest");
  fs.symlinkSync("monday", latest);
  const server = await serve(t, [latest, "--poll", "0.05"]);

  fs.unlinkSync(latest);
  fs.symlinkSync("tuesday", latest);
  await eventually(server.values, { ".": [2] });
});

test("the poll finds writes that inotify cannot see", async (t) => {
  const server = await follow(t, ["--poll", "0.05"]);

  // A write through a hard link is announced only to the folder of that link.
  const unwatched = join(tempFolder(t), "link");
  fs.linkSync(server.at("a/tfevents"), unwatched);

  fs.appendFileSync(unwatched, point(3));
  await server.shows({ a: [1, 2, 3] });
  fs.appendFileSync(unwatched, point(4));
  await server.shows({ a: [1, 2, 3, 4] });
  fs.writeFileSync(unwatched, Buffer.concat(range(4, 5).map(point)));
  await server.shows({ a: [5, 6, 7, 8] });
});

test("a point whose file has changed unnoticed is an error, never another's data", async (t) => {
  const root = writeLogs(tempFolder(t), { tfevents: atStep(1, text("notes", "old")) });
  const unwatched = join(tempFolder(t), "link");
  fs.linkSync(join(root, "tfevents"), unwatched);
  const server = await serve(t, [root, ...UNWATCHED]);

  fs.writeFileSync(unwatched, atStep(2, text("notes", "new")));
  const [{ error, ...rest }] = (await server.one("texts")).texts;
  assert.match(error, /changed/);
  assert.deepEqual(rest, { step: 1, time: T0 + 1 });
});
