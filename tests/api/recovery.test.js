// Damage that changes: holes that fill, torn records that are written after, and what it costs to
// search past them.

import assert from "node:assert/strict";
import { closeSync, openSync, readFileSync, writeSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertHas, column, range, seeded } from "../support/checks.js";
import { field, record } from "../support/events.js";
import {
  MODES,
  NO_POLL,
  ONLY_POLL,
  assertLikeFresh,
  eventually,
  serveLogs,
} from "../support/logs.js";
import { until } from "../support/server.js";
import { atStep, floats, point } from "../support/values.js";

const HEADER_BYTES = 12;

const points = (count, first) => Buffer.concat(range(count, first).map(point));
const SIZE = point(0).length;

function writeAt(path, bytes, offset) {
  const fd = openSync(path, "r+");
  writeSync(fd, bytes, 0, bytes.length, offset);
  closeSync(fd);
}

/** All that the server has read so far. Unlike a time, it is the same on a loaded machine. */
function bytesRead(server) {
  return Number(/rchar: (\d+)/.exec(readFileSync(`/proc/${server.pid}/io`, "utf8"))[1]);
}

for (const [mode, options] of MODES) {
  test(`zeros that later become data leave no damage, wherever they were (${mode})`, async (t) => {
    const whole = points(10);
    const holes = {
      start: [0, 2 * SIZE],
      records: [3 * SIZE, 5 * SIZE],
      header: [3 * SIZE, 3 * SIZE + HEADER_BYTES],
      payload: [3 * SIZE + 15, 3 * SIZE + 25],
      astride: [3 * SIZE + 20, 6 * SIZE + 5],
      end: [8 * SIZE + 20, 10 * SIZE],
      all: [0, 10 * SIZE],
    };
    const each = (make) =>
      Object.fromEntries(Object.entries(holes).map(([name, hole]) => [name, make(...hole)]));
    const logs = each((start, end) => Buffer.from(whole).fill(0, start, end));
    const server = await serveLogs(t, logs, options);
    assert.deepEqual(new Set(column(await server.list("runs"), "state")), new Set(["warning"]));

    for (const [name, [start, end]] of Object.entries(holes)) {
      const path = join(server.root, name, "events.out.tfevents.1.test");
      writeAt(path, whole.subarray(start, end), start);
    }
    await eventually(
      server.values,
      each(() => range(10)),
    );
    assert.deepEqual(column(await server.list("runs"), "notices").flat(), []);
    await assertLikeFresh(t, server);
  });

  test(`many holes may fill in any order and in part, as the file grows (${mode})`, async (t) => {
    const random = seeded(1);
    const holes = range(30).map((index) => 4 * index + 1);
    const holed = holes.reduce(
      (bytes, first) => bytes.fill(0, first * SIZE, (first + 2) * SIZE),
      points(120),
    );
    const server = await serveLogs(t, { tfevents: holed }, options);
    const missing = holes.flatMap((first) => [first, first + 1]);

    for (let count = 120; missing.length; count++) {
      const [step] = missing.splice(random(missing.length), 1);
      writeAt(join(server.root, "tfevents"), point(step), step * SIZE);
      server.write({ tfevents: point(count) });
      if (missing.length % 6 === 0) {
        const expected = range(count + 1).filter((each) => !missing.includes(each));
        await eventually(server.values, { ".": expected });
      }
    }
    assertHas(await server.one("runs"), { state: "ok", notices: [] });
  });
}

test("a torn large record hides no later one, though they are less than it claims", async (t) => {
  const torn = atStep(1, floats("weights", range(100_000))).subarray(0, 100);
  const server = await serveLogs(t, { ".": [point(0), torn] }, NO_POLL);
  assertHas(await server.one("runs"), { notices: [] });

  for (const step of [2, 3]) {
    server.write({ ".": point(step) });
    await eventually(server.values, { ".": [0, ...range(step - 1, 2)] });
  }
  assertHas((await server.one("runs")).notices[0], { kind: "damaged", offset: SIZE });
  await assertLikeFresh(t, server);
});

test("a record that holds a log is one record, even if it arrived in pieces", async (t) => {
  const outer = record(field.bytes(4, points(3, 50), Buffer.alloc(100, 1)));
  const server = await serveLogs(t, { ".": [point(0), outer.subarray(0, -50)] }, NO_POLL);

  server.write({ ".": [outer.subarray(-50), point(1)] });
  await eventually(server.values, { ".": [0, 1] });
  assertHas(await server.one("runs"), { notices: [] });
});

test("the search past many headers that claim too much reads the file but a few times", async (t) => {
  const header = record(Buffer.alloc(1_000_000)).subarray(0, HEADER_BYTES);
  const log = Buffer.concat([...Array(5000).fill(header), Buffer.alloc(1_000_000, 1), point(1)]);
  const server = await serveLogs(t, { ".": point(0) }, NO_POLL);
  const before = bytesRead(server);

  server.write({ ".": log });
  await eventually(server.values, { ".": [0, 1] });
  assert.ok(bytesRead(server) - before < 20 * log.length, `${bytesRead(server) - before} bytes`);
});

test("a damaged end that keeps growing is not searched from its start each time", async (t) => {
  const rubbish = Buffer.alloc(4_000_000, 1);
  const server = await serveLogs(t, { ".": [point(0), rubbish] }, NO_POLL);
  const before = bytesRead(server);

  for (const count of range(40, 1)) {
    const size = SIZE + rubbish.length + 100 * count;
    server.write({ ".": rubbish.subarray(0, 100) });
    await eventually(async () => (await server.get("status")).bytes_read, size);
  }
  server.write({ ".": point(1) });
  await eventually(server.values, { ".": [0, 1] });
  assert.ok(
    bytesRead(server) - before < 10 * rubbish.length,
    `${bytesRead(server) - before} bytes`,
  );
});

test("records that appear inside a large hole show, though the search had passed them", async (t) => {
  const server = await serveLogs(t, { ".": [point(0), Buffer.alloc(4_000_000)] }, ONLY_POLL);
  const before = bytesRead(server);
  const [{ file }] = (await server.one("runs")).notices;

  await until(() => bytesRead(server) - before > 1000); // it has looked again, and now rests
  writeAt(file, points(2, 1), 1_000_000);
  server.write({ ".": point(3) });
  await eventually(server.values, { ".": [0, 1, 2, 3] });
  await assertLikeFresh(t, server);
});

test("a large damaged last record is not read again at every poll", async (t) => {
  const large = record(Buffer.alloc(20_000_000, 1)).fill(0, 1000);
  const server = await serveLogs(t, { ".": [point(0), large] }, ONLY_POLL);
  const [before, began] = [bytesRead(server), performance.now()];

  // Each of these points takes a poll of its own to show.
  for (const step of range(50)) {
    server.write({ other: point(step) });
    await eventually(async () => (await server.one("series?run=other")).count, step + 1);
  }
  const [bytes, seconds] = [bytesRead(server) - before, (performance.now() - began) / 1000];
  assert.ok(bytes < (3 + 2 * seconds) * large.length, `${bytes} bytes in ${seconds} s`);
});
