// `tailboard record`: histograms and images from arrays.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { inflateSync } from "node:zlib";
import { assertHas, range, sum } from "../support/checks.js";
import { run } from "../support/command.js";
import { packed } from "../support/events.js";
import { listOf, npy, record, scalarsOf, startRecorder, withBytes } from "../support/recording.js";
import { until } from "../support/server.js";

async function histogramsOf(logs) {
  const series = await listOf(logs, "histograms");
  return Object.fromEntries(series.map(({ tag, histograms }) => [tag, histograms[0]]));
}

function swapped(array) {
  const size = array.BYTES_PER_ELEMENT;
  return Buffer.from(packed(array).map((_, at, bytes) => bytes[at ^ (size - 1)]));
}

test("every real dtype is binned and counted, in either byte order", async (t) => {
  const reals = [-2.5, NaN, 7, Infinity, NaN, -Infinity, Infinity, NaN];
  const odd = { min: -2.5, max: 7, nan: 3, pos_inf: 2, neg_inf: 1, has_nonfinite: true };
  const signed = { min: -100, max: 7, unbinned: 0, has_nonfinite: false };
  const cases = {
    f2: [Uint16Array.of(0xc100, 0x7e00, 0x4700, 0x7c00, 0xfe00, 0xfc00, 0x7c00, 0x7c01), odd],
    f4: [Float32Array.from(reals), odd],
    f8: [Float64Array.from(reals), odd],
    b1: [Uint8Array.of(1, 0, 1), { min: 0, max: 1 }],
    i1: [Int8Array.of(7, -100), signed],
    i2: [Int16Array.of(7, -100), signed],
    i4: [Int32Array.of(7, -100), signed],
    i8: [BigInt64Array.of(7n, -100n), signed],
    u1: [Uint8Array.of(255, 3), { min: 3, max: 255 }],
    u2: [Uint16Array.of(65535, 3), { min: 3, max: 65535 }],
    u4: [Uint32Array.of(2 ** 32 - 1, 3), { min: 3, max: 2 ** 32 - 1 }],
    u8: [BigUint64Array.of(2n ** 63n, 3n), { min: 3, max: 2 ** 63 }],
  };
  const lines = Object.entries(cases).flatMap(([type, [array]]) => [
    withBytes({ _histogram: `<${type}` }, npy(`<${type}`, [array.length], packed(array))),
    withBytes(
      { _histogram: `>${type}` },
      npy(`>${type}`, [1, array.length], swapped(array), { version: 2 }),
    ),
  ]);
  const result = await record(t, ...lines);
  const histograms = await histogramsOf(result.logs);

  assertHas(result, { status: 0, stderr: "" });
  for (const [type, [array, expected]] of Object.entries(cases)) {
    for (const found of [histograms[`<${type}`], histograms[`>${type}`]]) {
      assertHas(found, { count: array.length, ...expected }, type);
      assert.equal(sum(found.counts) + found.unbinned, array.length);
    }
  }
});

test("all NaN, empty, constant and enormous arrays are histograms too", async (t) => {
  const { logs } = await record(
    t,
    '{"_histogram": "nan", "_values": [[NaN], [NaN, []]]}',
    withBytes({ _histogram: "empty" }, npy("<f4", [0, 3], Buffer.alloc(0))),
    '{"_histogram": "constant", "_values": 4}',
    '{"_histogram": "enormous", "_values": [1.7e308, 1.7e308, -1.7e308]}',
  );
  const { nan, empty, constant, enormous } = await histogramsOf(logs);

  assertHas(nan, { count: 2, nan: 2, min: null, max: null, counts: [], has_nonfinite: true });
  assertHas(empty, { count: 0, counts: [], has_nonfinite: false });
  assertHas(constant, { count: 1, edges: [4, 4], counts: [1] });
  assertHas(enormous, { min: -1.7e308, max: 1.7e308, has_nonfinite: false });
});

test("an array far larger than the recorder's memory is binned as it arrives", async (t) => {
  const piece = packed(Float32Array.from(range(2 ** 18), (index) => (index ? index % 100 : NaN)));
  const [pieces, values] = [128, 2 ** 25];
  const header = npy("<f4", [values], Buffer.alloc(0));
  const { logs, child, output, ended } = startRecorder(t);

  child.stdin.write(
    `{"_histogram": "h", "_sync": true, "_npy": ${header.length + 4 * values}}\r\n`,
  );
  child.stdin.write(header);
  for (let index = 0; index < pieces; index++) {
    if (!child.stdin.write(piece)) {
      await once(child.stdin, "drain");
    }
  }
  await until(() => output.stdout);
  const peakKb = Number(
    /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))[1],
  );
  child.stdin.end();
  await ended;

  assert.ok(peakKb * 1024 < (pieces * piece.length) / 2, `${peakKb} kB`);
  assertHas((await histogramsOf(logs)).h, { count: values, nan: pieces, min: 0, max: 99 });
});

test("a bad array costs only its own line", async (t) => {
  const four = packed(Float32Array.of(1));
  const mistakes = [
    [{ _histogram: "h" }, npy("<c8", [1], Buffer.alloc(8)), /dtype "<c8"/],
    [{ _histogram: "h" }, npy("|O", [1], four), /dtype "\|O"/],
    [{ _histogram: "h" }, npy("<f4", [2], four), /needs 8 bytes .* leaves 4/],
    [{ _histogram: "h" }, Buffer.from('\n{"a": 9}\n{"a": 9}\n'), /not a \.npy array/],
    [{ _histogram: "h", step: "x" }, npy("<f4", [1], four), /"step" must be/],
    [{ _histogram: "\udc80" }, npy("<f4", [1], four), /not JSON/],
    [{ _image: "i" }, npy("<f4", [1], four), /height x width/],
  ];
  const result = await record(
    t,
    ...mistakes.map(([fields, bytes]) => withBytes(fields, bytes)),
    '{"a": 1}',
    ['{"_histogram": "h", "_npy": 999}', npy("<f4", [200], four)],
  );
  const messages = result.stderr.split("\n");

  mistakes.forEach(([, , expected], index) => assert.match(messages[index], expected));
  assert.match(messages[mistakes.length], /line 9: the input ends before/);
  assert.equal(result.status, 1);
  assert.deepEqual(await scalarsOf(result.logs), { a: [[0, 1]] });
  assert.deepEqual(await histogramsOf(result.logs), {});
});

async function pngOf(logs, tag) {
  const [{ images }] = await listOf(logs, `images?tag=${tag}`);
  const { stdout } = await run(["get", logs, images[0].url], { encoding: "base64" });
  return { ...images[0], bytes: Buffer.from(stdout, "base64") };
}

/** The rows of a PNG that has one data chunk, each with its filter byte. */
function rowsOf({ bytes }) {
  const start = bytes.indexOf("IDAT");
  return [...inflateSync(bytes.subarray(start + 4, start + 4 + bytes.readUInt32BE(start - 4)))];
}

test("an array becomes a PNG of its pixels, in either order, and a PNG stays as it is", async (t) => {
  const grey = packed(Float32Array.of(0, 0.5, 1, -1, NaN, 9));
  const { logs } = await record(
    t,
    withBytes({ _image: "grey" }, npy("<f4", [2, 3], grey)),
    withBytes({ _image: "rows" }, npy("|u1", [2, 2, 3], Buffer.from(range(12)))),
    withBytes(
      { _image: "columns" },
      npy("|u1", [2, 2, 3], Buffer.from(range(12)), { fortran: true }),
    ),
  );
  const image = await pngOf(logs, "grey");

  assertHas(image, { width: 3, height: 2 });
  assert.deepEqual(rowsOf(image), [0, 0, 128, 255, 0, 0, 0, 255]);
  assert.deepEqual(rowsOf(await pngOf(logs, "rows")), [0, ...range(6), 0, ...range(6, 6)]);
  assert.deepEqual(
    rowsOf(await pngOf(logs, "columns")),
    [0, 0, 4, 8, 2, 6, 10, 0, 1, 5, 9, 3, 7, 11],
  );

  const copy = await record(t, withBytes({ _image: "copy" }, image.bytes, "_png"));
  assertHas(await pngOf(copy.logs, "copy"), { width: 3, height: 2, bytes: image.bytes });
});
