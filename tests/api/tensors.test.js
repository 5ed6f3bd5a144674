// Raw tensors of every element type, and how a value's kind is told.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHas, column, range, sum } from "../support/checks.js";
import { DTYPE, field, packed, tensor } from "../support/events.js";
import { serveLogs } from "../support/logs.js";
import { atStep, floats, histogramRows, strings, tensorOf } from "../support/values.js";

const SPECIALS = [NaN, Infinity, -Infinity];
const [COMPLEX64, COMPLEX128, RESOURCE, VARIANT] = [8, 18, 20, 21];

const varints = (number) => (array) => Array.from(array, (value) => field.int(number, value));
const fixed = (number) => (array) => [field.bytes(number, packed(array))];

/** For each type: its code, its value list, how it is stored, and what the stored values mean. */
// prettier-ignore
const TYPES = {
  float32: [1, fixed(5), Float32Array.of(0.5, -2, ...SPECIALS)],
  float64: [2, fixed(6), Float64Array.of(0.1, -1e300, ...SPECIALS)],
  int32: [3, varints(7), Int32Array.of(-(2 ** 31), 2 ** 31 - 1)],
  uint8: [4, varints(7), Uint8Array.of(255, 1)],
  int16: [5, varints(7), Int16Array.of(-32768, 32767)],
  int8: [6, varints(7), Int8Array.of(-128, 127)],
  int64: [9, varints(10), BigInt64Array.of(-(2n ** 40n), 2n ** 50n)],
  bool: [10, varints(11), Uint8Array.of(1, 0)],
  qint8: [11, varints(7), Int8Array.of(-128, 127)],
  quint8: [12, varints(7), Uint8Array.of(255, 1)],
  qint32: [13, varints(7), Int32Array.of(-70000, 70000)],
  bfloat16: [14, varints(13), Uint16Array.of(0x3fc0, 0xc000, 0x7fc0, 0x7f80, 0xff80), [1.5, -2, ...SPECIALS]],
  qint16: [15, varints(7), Int16Array.of(-32768, 32767)],
  quint16: [16, varints(7), Uint16Array.of(65535, 1)],
  uint16: [17, varints(7), Uint16Array.of(65535, 1)],
  float16: [19, varints(13), Uint16Array.of(0x7bff, 0xb800, 0x7e00, 0x7c00, 0xfc00), [65504, -0.5, ...SPECIALS]],
  uint32: [22, varints(16), Uint32Array.of(2 ** 32 - 1, 1)],
  uint64: [23, varints(17), BigUint64Array.of(2n ** 63n, 1n)],
  float8_e5m2: [24, fixed(18), Uint8Array.of(0x7b, 0xbc, 0x7e, 0x7c, 0xfc), [57344, -1, ...SPECIALS]],
  float8_e4m3fn: [25, fixed(18), Uint8Array.of(0x7e, 0x81, 0x7f, 0xff), [448, -(2 ** -9), NaN, NaN]],
  float8_e4m3fnuz: [26, fixed(18), Uint8Array.of(0x7f, 0xc0, 0x80), [240, -1, NaN]],
  float8_e4m3b11fnuz: [27, fixed(18), Uint8Array.of(0x7f, 0xd8, 0x80), [30, -1, NaN]],
  float8_e5m2fnuz: [28, fixed(18), Uint8Array.of(0x7f, 0xc0, 0x80), [57344, -1, NaN]],
  int4: [29, varints(7), Int8Array.of(-8, 7)],
  uint4: [30, varints(7), Uint8Array.of(15, 1)],
  int2: [31, varints(7), Int8Array.of(-2, 1)],
  uint2: [32, varints(7), Uint8Array.of(3, 1)],
  float32_ref: [101, fixed(5), Float32Array.of(0.5, -2)],
};

function figuresOf(values) {
  const finite = values.filter(Number.isFinite);
  const [nan, pos_inf, neg_inf] = SPECIALS.map(
    (special) => values.filter((value) => Object.is(value, special)).length,
  );
  return { min: Math.min(...finite), max: Math.max(...finite), nan, pos_inf, neg_inf };
}

async function firstHistogram(server, tag) {
  return (await server.one(`histograms?tag=${tag}`)).histograms[0];
}

for (const form of ["packed content", "a value list"]) {
  const encode = (tag, [dtype, asList], array, shape) => {
    const data = (form === "a value list" ? asList : fixed(4))(array);
    return tensorOf(tag, { dtype, shape, data });
  };
  const meaningOf = ([, , stored, meaning]) => meaning ?? Array.from(stored, Number);
  const logs = (valueOf) => ({ ".": atStep(0, ...Object.entries(TYPES).map(valueOf)) });

  test(`a tensor of any type is counted and binned, from ${form}`, async (t) => {
    const server = await serveLogs(
      t,
      logs(([tag, type]) => encode(tag, type, type[2], [type[2].length])),
    );

    for (const [tag, type] of Object.entries(TYPES)) {
      const values = meaningOf(type);
      const binned = values.filter(Number.isFinite).length;
      const served = await firstHistogram(server, tag);

      assertHas(await server.one(`series?tag=${tag}`), { tag, ...figuresOf(values) });
      assertHas({ tag, ...served }, { tag, count: values.length, ...figuresOf(values) });
      assertHas(served, {
        has_nonfinite: binned < values.length,
        unbinned: values.length - binned,
      });
      assert.equal(sum(served.counts), binned, tag);
    }
  });

  test(`one number of any type is a scalar, from ${form}`, async (t) => {
    const server = await serveLogs(
      t,
      logs(([tag, type], index) => encode(tag, type, type[2].slice(0, 1), index % 2 ? [1, 1] : [])),
    );

    for (const [tag, type] of Object.entries(TYPES)) {
      const { points } = await server.one(`scalars?tag=${tag}`);
      assert.deepEqual(points.value, meaningOf(type).slice(0, 1), tag);
    }
  });
}

test("a tensor's values each land in the bin whose edges hold them", async (t) => {
  const values = range(1000).map((index) => (index * index) / 1024);
  const server = await serveLogs(t, { ".": atStep(0, floats("w", values)) });
  const { edges, counts } = await firstHistogram(server, "w");
  const below = (edge) => values.filter((value) => value < edge).length;
  const totals = [...edges.slice(0, -1).map(below), values.length];

  assert.deepEqual([edges[0], Math.fround(edges.at(-1))], [0, values.at(-1)]);
  assert.deepEqual(
    counts,
    counts.map((_, bin) => totals[bin + 1] - totals[bin]),
  );
  assertHas(await server.one("series"), { kind: "tensor", mean: sum(values) / values.length });
});

test("a tensor's outer edges print as its min and max do", async (t) => {
  const server = await serveLogs(t, { ".": atStep(0, floats("w", [0.1, 0.7])) });
  const { min, max, edges } = await firstHistogram(server, "w");

  assert.deepEqual([min, edges[0], max, edges.at(-1)], [0.1, 0.1, 0.7, 0.7]);
});

test("complex numbers count by magnitude, and one alone is no scalar", async (t) => {
  const parts = [3, -4, 0, 1, NaN, 0];
  const server = await serveLogs(t, {
    ".": atStep(
      0,
      tensor("content", { dtype: COMPLEX64, content: Float32Array.from(parts), shape: [3] }),
      tensorOf("list64", { dtype: COMPLEX64, shape: [3], data: fixed(9)(new Float32Array(parts)) }),
      tensorOf("list128", {
        ...{ dtype: COMPLEX128, shape: [3] },
        data: fixed(12)(Float64Array.from(parts)),
      }),
      tensor("single", { dtype: COMPLEX128, content: Float64Array.of(3, 4), shape: [] }),
    ),
  });

  for (const tag of ["content", "list64", "list128"]) {
    assertHas(await firstHistogram(server, tag), { count: 3, min: 1, max: 5, nan: 1 });
  }
  assertHas(await server.one("series?tag=single"), { kind: "tensor", max: 5 });
});

test("a short value list repeats its last value, and a missing one means zeros", async (t) => {
  const listed = (tag, shape, values) =>
    tensorOf(tag, { dtype: DTYPE.float32, shape, data: values.map((v) => field.float(5, v)) });
  const server = await serveLogs(t, {
    ".": atStep(
      0,
      listed("short", [2, 3], [1, NaN]),
      listed("zeros", [4], []),
      listed("vast", [1e6, 1e6], [2]),
      listed("all-nan", [2], [NaN]),
      listed("empty", [0], []),
    ),
  });
  const expected = {
    short: { count: 6, nan: 5, counts: [1] },
    zeros: { count: 4, min: 0, max: 0, counts: [4] },
    vast: { count: 1e12, edges: [2, 2], counts: [1e12] },
    "all-nan": { count: 2, nan: 2, min: null, max: null, counts: [] },
    empty: { count: 0, min: null, has_nonfinite: false, counts: [] },
  };

  for (const [tag, figures] of Object.entries(expected)) {
    assertHas(await firstHistogram(server, tag), figures);
  }
});

test("what holds no numbers is listed as other, with what it is", async (t) => {
  const content = Float32Array.of(1, 2);
  const others = [
    [/resource/, (tag) => tensorOf(tag, { dtype: RESOURCE })],
    [/variant/, (tag) => tensorOf(tag, { dtype: VARIANT })],
    [/mesh/, (tag) => tensor(tag, { dtype: DTYPE.float32, content, plugin: "mesh" })],
    [/unknown element type/, (tag) => tensor(tag, { dtype: 77, content })],
    [/shape/, (tag) => tensor(tag, { dtype: DTYPE.float32, content, shape: [3] })],
    [/shape/, (tag) => tensor(tag, { dtype: DTYPE.float32, content, shape: [-1] })],
    [/shape/, (tag) => tensor(tag, { dtype: DTYPE.float32, content, shape: [2 ** 62, 2 ** 62] })],
    [/no data/, (tag) => field.bytes(1, tag)],
  ];
  const server = await serveLogs(t, {
    ".": others.map(([, make], index) => atStep(0, make(`tag${index}`))),
  });
  const series = await server.list("series");

  for (const [index, [detail]] of others.entries()) {
    assertHas(series[index], { tag: `tag${index}`, kind: "other", count: 1 });
    assert.match(series[index].detail, detail);
  }
});

test("a plugin named on a tag's first record holds for the rest of that run alone", async (t) => {
  const record = (step, isClaimed) => {
    const plugin = (name) => ({ plugin: isClaimed ? name : null });
    return atStep(
      step,
      histogramRows("h", [[0, 1, 5]], plugin("histograms")),
      strings("i", ["4", "3", "GIF89a"], plugin("images")),
      tensor("p", { dtype: DTYPE.int32, content: Int32Array.of(1), ...plugin("mesh") }),
    );
  };
  const server = await serveLogs(t, {
    "tfevents.1": [record(0, true), record(1), record(2)],
    "tfevents.2": record(3),
    elsewhere: record(4),
  });
  const kinds = async (tag) => {
    const series = await server.list(`series?tag=${tag}`);
    return Object.fromEntries(series.map(({ kind, count }) => [kind, count]));
  };

  assert.deepEqual(await kinds("h"), { histogram: 4, tensor: 1 });
  assert.deepEqual(await kinds("i"), { image: 4, text: 1 });
  assert.deepEqual(await kinds("p"), { other: 4, scalar: 1 });
  assert.deepEqual(column(await server.list("histograms"), "kind"), ["histogram", "tensor"]);
});
