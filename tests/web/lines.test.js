// What a chart asks for again when its runs have new points.

import assert from "node:assert/strict";
import { test } from "node:test";
import { loadLines } from "../../web/src/charts/scalar/load.js";

test("superseded segments are asked for again only if more has happened than growth", async () => {
  let count = 0;
  const scalars = async ({ superseded }) => {
    count += superseded ? 1 : 0;
    return [];
  };
  const source = { api: { scalars }, signal: new AbortController().signal, kept: {} };
  const run = { name: "r", part: "", folders: ["r"], restarts: [{ step: 1, time: 1 }] };

  async function isAsked(listed, buckets = 9) {
    const before = count;
    const line = { run, tag: "loss", part: "", folders: ["r"], listed };
    await loadLines(source, [line], { x: "step", log: false, buckets, smooth: 0 });
    return count > before;
  }

  assert.equal(await isAsked(7), true);
  assert.equal(await isAsked(7), false);
  assert.equal(await isAsked(8), true);
  assert.equal(await isAsked(8, 99), true);
  assert.equal(await isAsked(undefined), true);
  assert.equal(await isAsked(undefined), true);
});
