// Damage costs only the damaged record, and is reported.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { assertHas, column, range, seeded } from "../support/checks.js";
import { field, histogram, record, scalar } from "../support/events.js";
import { NO_POLL, assertLikeFresh, eventually, serveLogs } from "../support/logs.js";
import { atStep, curve, floats, histogramRows, hparams, strings } from "../support/values.js";

const [BEFORE, VICTIM, AFTER] = range(3).map((step) => atStep(step, scalar("loss", step)));
const [HEADER_BYTES, FOOTER_BYTES] = [12, 4];
const LFS_POINTER = Buffer.from("version https://git-lfs.github.com/spec/v1\nsize 9\n");

function flipped(bytes, index, mask = 0x10) {
  const copy = Buffer.from(bytes);
  copy[index] ^= mask;
  return copy;
}

/** Logs with a run for each item, named so that they sort as the items do. */
function runPer(items, recordsOf) {
  return Object.fromEntries(items.map((item, index) => [`run${1000 + index}`, recordsOf(item)]));
}

async function assertOnlyVictimLost(server, runCount) {
  assert.deepEqual(Object.values(await server.values()), Array(runCount).fill([0, 2]));
  for (const { state, notices } of await server.list("runs")) {
    assert.deepEqual([state, notices.length], ["warning", 1]);
    assertHas(notices[0], { kind: "damaged", offset: BEFORE.length });
  }
}

test("a flipped bit, in whichever byte of a record, costs that record alone", async (t) => {
  const logs = runPer(range(VICTIM.length), (index) => [BEFORE, flipped(VICTIM, index), AFTER]);

  await assertOnlyVictimLost(await serveLogs(t, logs), VICTIM.length);
});

test("a write cut short at any byte, and then written after, costs that record alone", async (t) => {
  const sizes = range(VICTIM.length - 1, 1);
  const logs = runPer(sizes, (size) => [BEFORE, VICTIM.subarray(0, size), AFTER]);

  await assertOnlyVictimLost(await serveLogs(t, logs), sizes.length);
});

test("a big record that was cut short does not hide the small ones after it", async (t) => {
  const cut = atStep(1, floats("weights", range(2000))).subarray(0, 100);
  const server = await serveLogs(t, { ".": [BEFORE, cut, AFTER] }, NO_POLL);

  server.write({ ".": curve("loss", range(300, 3), { step: 3 }) });
  await eventually(server.values, { ".": [0, 2, ...range(300, 3)] });
  await assertLikeFresh(t, server);
});

test("zeros, noise, or a record that holds no event cost nothing else", async (t) => {
  const random = seeded(1);
  const noise = Buffer.from(range(200_000).map(() => random(256)));
  const holes = [Buffer.alloc(300_000), noise, record(Buffer.from([0xff, 0xff]))];
  const logs = runPer(holes, (hole) => [BEFORE, hole, AFTER]);

  await assertOnlyVictimLost(await serveLogs(t, logs), holes.length);
});

test("a last record that is cut off at any byte is no damage", async (t) => {
  const logs = runPer(range(VICTIM.length), (size) => [BEFORE, VICTIM.subarray(0, size)]);
  const server = await serveLogs(t, logs);

  assert.deepEqual(Object.values(await server.values()), Array(VICTIM.length).fill([0]));
  for (const run of await server.list("runs")) {
    assertHas(run, { state: "ok", notices: [] });
  }
});

test("a damaged finding is a warning with the file, the offset and the likely cause", async (t) => {
  const causes = [
    [/offset 0: .*Git LFS/, LFS_POINTER],
    [/offset 0: .*gzip/, gzipSync(BEFORE)],
    [/offset 0: .*event file/, Buffer.from("step,loss\n0,1.5\n1,1.25\n")],
    [new RegExp(`offset ${BEFORE.length}: .*zeros`), [BEFORE, Buffer.alloc(64)]],
    [new RegExp(`offset ${BEFORE.length}: .*checksum`), [BEFORE, flipped(VICTIM, 20), AFTER]],
  ];
  const server = await serveLogs(
    t,
    runPer(causes, ([, records]) => records),
  );
  const { ok, runs } = await server.get("health?fail=true");

  assert.equal(ok, true);
  for (const [index, [cause]] of causes.entries()) {
    const { name, first, findings } = runs[index];
    assert.deepEqual([first, findings.length], [null, 1]);
    assertHas(findings[0], { kind: "damaged", severity: "warning", tag: null, step: null });
    assert.match(findings[0].message, cause);
    assert.ok(findings[0].message.includes(join(server.root, name, "events.out.tfevents")));
  }
});

test("a file full of holes keeps its good records, and its findings stay few", async (t) => {
  const records = range(400).map((step) => atStep(step, scalar("loss", step)));
  const server = await serveLogs(t, {
    ".": records.map((each, step) => (step % 2 ? flipped(each, 20) : each)),
  });
  const { findings } = await server.one("health");

  assert.deepEqual(await server.values(), { ".": range(200).map((index) => 2 * index) });
  assert.ok(findings.length > 0 && findings.length < 20, `${findings.length} findings`);
});

test("zeros that later become data, as on a network file system, leave no damage", async (t) => {
  const hole = Buffer.alloc(VICTIM.length);
  const server = await serveLogs(t, { tfevents: [BEFORE, hole] }, NO_POLL);

  writeFileSync(join(server.root, "tfevents"), Buffer.concat([BEFORE, VICTIM]), { flag: "r+" });
  await eventually(server.values, { ".": [0, 1] });
  assertHas(await server.one("runs"), { state: "ok", notices: [] });
});

test("a Git LFS pointer that is replaced by its log leaves no damage", async (t) => {
  const server = await serveLogs(t, { tfevents: LFS_POINTER }, NO_POLL);

  writeFileSync(join(server.root, "tfevents"), Buffer.concat([BEFORE, VICTIM]));
  await eventually(server.values, { ".": [0, 1] });
  assertHas(await server.one("runs"), { state: "ok", notices: [] });
});

test("events that carry no summary, or fields from the future, are no damage", async (t) => {
  const version = record(field.bytes(3, "brain.Event:2"));
  const graph = record(field.bytes(4, Buffer.alloc(400_000, 7)));
  const novel = atStep(1, Buffer.concat([scalar("loss", 1), field.bytes(99, "new")]));
  const server = await serveLogs(t, { ".": [version, graph, BEFORE, record(Buffer.of()), novel] });

  assert.deepEqual(await server.values(), { ".": [0, 1] });
  assertHas(await server.one("runs"), { notices: [] });
});

test("garbled events under good checksums leave every route with valid answers", async (t) => {
  const random = seeded(2);
  const payloads = [
    histogram("h", { min: -1, max: 2, limits: [0, 1, 3], counts: [1, 2, 3] }),
    histogramRows("r", [[0, 1, 5]]),
    floats("t", [1, 2, NaN]),
    strings("s", ["a", "b"]),
    strings("i", ["4", "3", "GIF89a"], { plugin: "images" }),
    hparams({ lr: 0.1, name: "x" }),
  ].map((value) => atStep(1, value).subarray(HEADER_BYTES, -FOOTER_BYTES));
  const garbled = range(2000).map((index) => {
    const payload = payloads[index % payloads.length];
    return record(flipped(payload, random(payload.length), 1 + random(255)));
  });
  const server = await serveLogs(t, { ".": [...garbled, atStep(2, scalar("the last", 5))] });

  assertHas(await server.one("series?tag=the+last"), { last: 5 });
  for (const { edges, counts } of column(
    await server.list("histograms?bins=4"),
    "histograms",
  ).flat()) {
    assert.deepEqual([edges.length, counts.length], [5, 4]);
  }
  await assertLikeFresh(t, server);
});
