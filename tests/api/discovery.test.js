// Which files are found, and what their runs are called.

import assert from "node:assert/strict";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { test } from "node:test";
import { NO_POLL, eventually, serve, serveLogs, writeLogs } from "../support/logs.js";
import { tempFolder } from "../support/server.js";
import { curve } from "../support/values.js";

const point = (value) => curve("x", [value]);

test("a run is a folder with tfevents files, named by its path below the root", async (t) => {
  const root = writeLogs(tempFolder(t), {
    ".": point(1),
    "a/b/c/my.tfevents.bak": point(2),
    "tfevents-folder/tfevents": point(3),
    empty: [],
  });
  mkdirSync(join(root, "checkpoints"));
  writeFileSync(join(root, "checkpoints/events.bin"), point(4));
  const expected = { ".": [1], "a/b/c": [2], "tfevents-folder": [3], empty: [] };

  for (const spelling of [root, `${root}//`, relative(".", root), `${root}/a/..`]) {
    assert.deepEqual(await (await serve(t, [spelling])).values(), expected, spelling);
  }
});

test("hidden files are passed over, and hidden folders are not", async (t) => {
  const server = await serveLogs(t, {
    "a/.events.out.tfevents.1.Xy3z": point(1),
    ".hidden": point(2),
  });

  assert.deepEqual(await server.values(), { ".hidden": [2] });
});

test("a profiler's folder is never opened, though a run may be called profile", async (t) => {
  const server = await serveLogs(t, {
    "plugins/profile": point(1),
    "train/plugins/profile/2024": point(2),
    profile: point(3),
  });

  assert.deepEqual(await server.values(), { profile: [3] });
});

test("links are followed, and a folder reached twice is one run under its own name", async (t) => {
  const outside = writeLogs(tempFolder(t), { far: point(1), tfevents: point(2) });
  const root = writeLogs(tempFolder(t), { real: point(3) });
  const links = {
    linked: join(outside, "far"),
    "tfevents.link": join(outside, "tfevents"),
    latest: "real",
    "real/up": "..",
    "tfevents.dangling": "nowhere",
    loop: "loop",
  };
  for (const [name, target] of Object.entries(links)) {
    symlinkSync(target, join(root, name));
  }

  assert.deepEqual(await (await serve(t, [root])).values(), { ".": [2], linked: [1], real: [3] });
});

test("with several roots, names start below their common parent", async (t) => {
  const root = writeLogs(tempFolder(t), {
    "sweep/lr-1": point(1),
    "sweep/lr-10/eval": point(2),
    "sweep/lr-2": point(3),
    base: point(4),
  });
  writeFileSync(join(root, "sweep/notes.txt"), "a shell's * matches this too");
  const cases = [
    [["sweep/lr-1", "sweep/lr-10", "sweep/notes.txt"], { "lr-1": [1], "lr-10/eval": [2] }],
    [["base", "sweep/lr-2/"], { base: [4], "sweep/lr-2": [3] }],
    [["sweep/lr-1", "sweep"], { "lr-1": [1], "lr-10/eval": [2], "lr-2": [3] }],
    [["base", "base"], { ".": [4] }],
  ];

  for (const [paths, expected] of cases) {
    const args = paths.map((path) => join(root, path));
    assert.deepEqual(await (await serve(t, args)).values(), expected, paths.join(" "));
  }
});

test("one event file can be the root, and is followed without its neighbours", async (t) => {
  const root = writeLogs(tempFolder(t), { "tfevents.1": point(1), "tfevents.2": point(9) });
  const server = await serve(t, [join(root, "tfevents.1"), ...NO_POLL]);

  assert.deepEqual(await server.values(), { ".": [1] });
  writeLogs(root, { "tfevents.3": point(9), "tfevents.1": point(2) });
  await eventually(server.values, { ".": [1, 2] });
});

test("a file that is named twice, or with its folder, is read once", async (t) => {
  const root = writeLogs(tempFolder(t), { "a/tfevents": point(1), "b/tfevents": point(2) });
  const args = ["a/tfevents", "a", "b/tfevents", "b/tfevents"].map((path) => join(root, path));

  assert.deepEqual(await (await serve(t, args)).values(), { a: [1], b: [2] });
});

test("--exclude skips folders by name or by run name, new ones too", async (t) => {
  const logs = { a: point(1), "a/ckpt-1/deep": point(2), "old/x": point(3), "a/old/x": point(4) };
  const server = await serveLogs(t, logs, ["--exclude", "ckpt-*", "--exclude=old/x", ...NO_POLL]);

  assert.deepEqual(await server.values(), { a: [1], "a/old/x": [4] });
  server.write({ "ckpt-2": point(5), z: point(6) });
  await eventually(server.values, { a: [1], "a/old/x": [4], z: [6] });
});
