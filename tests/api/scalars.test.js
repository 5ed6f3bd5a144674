// /api/scalars point by point, and /api/nonfinite.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertClose, assertHas, column, range } from "../support/checks.js";
import { DTYPE, scalar, summaryRecord, tensor } from "../support/events.js";
import { serveLogs } from "../support/logs.js";
import { T0, atStep, curve, double, floats } from "../support/values.js";

const INT64_MAX = 2n ** 63n - 1n;
const UINT64 = 23;

/** An array as the server spelt it, since JSON.parse would round what these tests are about. */
function spelling(body, key) {
  return new RegExp(`"${key}":\\[(.*?)\\]`).exec(body)[1].split(",");
}

test("every point is served, with non-finite values as strings", async (t) => {
  const values = [1.5, NaN, Infinity, -Infinity];
  const server = await serveLogs(t, { ".": curve("loss", values, { step: 7, time: T0 + 0.25 }) });
  const points = {
    step: [7, 8, 9, 10],
    time: range(4, T0 + 0.25),
    value: [1.5, "NaN", "Infinity", "-Infinity"],
  };

  assert.deepEqual(await server.get("scalars"), {
    series: [{ run: ".", tag: "loss", kind: "scalar", points }],
  });
});

test("a value is the shortest text that reads back in the type that was logged", async (t) => {
  const singles = [0.1, 0.33333334, -0, 16777216, 1e-45, 3.4028235e38];
  const doubles = [0.1, 0.1 + 0.2, Math.fround(0.1), 5e-324, Number.MAX_VALUE];
  const server = await serveLogs(t, {
    ".": [curve("single", singles), curve("double", doubles, { as: double })],
  });
  const digits = (number) => String(number).replace(/^-?0\.?0*|e.*|\D/g, "");

  for (const [tag, values] of Object.entries({ single: singles, double: doubles })) {
    const texts = spelling(await server.text(`scalars?tag=${tag}`), "value");
    assert.deepEqual(texts.map(Number), values);
    assert.deepEqual(texts.map(digits), values.map(digits));
  }
  assertHas(await server.one("series?tag=single"), { last: 3.4028235e38, max: 3.4028235e38 });
});

test("steps are exact to 64 bits, in replies and in ranges", async (t) => {
  const steps = [-INT64_MAX - 1n, -1n, 2n ** 53n, 2n ** 53n + 1n, INT64_MAX];
  const server = await serveLogs(t, {
    ".": steps.map((step) => summaryRecord(step, [scalar("loss", step > 0 ? NaN : 1)], T0)),
  });
  const served = async (query) => spelling(await server.text(`scalars?${query}`), "step");

  assert.deepEqual(await served(""), steps.map(String));
  assert.deepEqual(await served(`from=${steps[3]}&to=${INT64_MAX - 1n}`), [`${steps[3]}`]);
  assert.ok((await server.text("scalars?format=csv")).includes(`,${steps[3]},`));
  for (const route of ["series", "runs", "nonfinite"]) {
    assert.ok((await server.text(route)).includes(`"last_step":${INT64_MAX},`), route);
  }
});

test("integer values are exact to 64 bits", async (t) => {
  const integers = [2n ** 53n + 1n, 2n ** 53n, -INT64_MAX - 1n, 2n ** 64n - 1n];
  const as = (tag, value) =>
    tensor(tag, {
      dtype: value > INT64_MAX ? UINT64 : DTYPE.int64,
      content: BigUint64Array.of(value),
    });
  const server = await serveLogs(t, {
    ".": [curve("all", integers, { as }), curve("close", integers.slice(0, 2), { as })],
  });
  const figures = await server.text("series?tag=close");

  assert.deepEqual(spelling(await server.text("scalars?tag=all"), "value"), integers.map(String));
  assert.ok(figures.includes(`"max":${integers[0]},`), figures);
  assert.ok(figures.includes(`"min":${integers[1]},`), figures);
});

test("the mean of a constant prints as the constant does", async (t) => {
  const server = await serveLogs(t, { ".": curve("lr", Array(7).fill(0.1)) });

  assertHas(await server.one("series"), { min: 0.1, mean: 0.1, max: 0.1 });
  assertHas((await server.one("scalars?buckets=2")).buckets, { mean: [0.1, 0.1] });
});

test("the mean of huge values does not overflow", async (t) => {
  const server = await serveLogs(t, { ".": curve("x", [1.7e308, 1.5e308], { as: double }) });

  assertClose((await server.one("series")).mean, 1.6e308);
  assertClose((await server.one("scalars?buckets=1")).buckets.mean, [1.6e308]);
});

test("from, to and last choose points on each axis, with both ends included", async (t) => {
  const server = await serveLogs(t, {
    ".": [curve("early", [0], { time: T0 - 100 }), curve("loss", range(5000))],
  });
  const steps = {
    "from=4997": [4997, 4998, 4999],
    "to=1": [0, 1],
    "from=1000&to=3100": range(2101, 1000),
    "x=step&from=1.5&to=3.5": [2, 3],
    "from=-1e30&to=0": [0],
    "from=5&to=4": [],
    [`x=time&from=${T0 + 10}&to=${T0 + 12.5}`]: [10, 11, 12],
    "x=relative&from=110&to=112": [10, 11, 12],
    "last=2": [4998, 4999],
    "last=2500": range(2500, 2500),
    "last=2&to=100": [99, 100],
    "last=9&x=relative&to=101": [0, 1],
    "last=0": [],
  };

  for (const [query, expected] of Object.entries(steps)) {
    const { points } = await server.one(`scalars?tag=loss&${query}`);
    assertHas(points, { step: expected, value: expected }, query);
  }
});

test("smoothing is the debiased moving average of the finite points, whatever the range", async (t) => {
  const server = await serveLogs(t, { ".": curve("loss", [3, 6, NaN, 12, Infinity]) });
  const smoothed = async (query) => (await server.one(`scalars?${query}`)).points.smoothed;
  const expected = [3, (3 / 2 + 6) / 1.5, null, (3 / 4 + 6 / 2 + 12) / 1.75, null];

  assertClose(await smoothed("smooth=0.5"), expected);
  assertClose(await smoothed("smooth=0.5&from=3"), expected.slice(3));
  assertClose(await smoothed("smooth=0.5&last=2"), expected.slice(3));
  assertClose(await smoothed("smooth=0"), [3, 6, null, 12, null]);
});

test("CSV has a header and a row for each chosen point", async (t) => {
  const server = await serveLogs(t, {
    b: curve("loss", [9, 0.1, NaN]),
    a: [curve("lr", [9, -Infinity], { time: T0 + 0.5 }), atStep(1, floats("weights", [1, 2]))],
  });
  const response = await server.request("api/scalars?format=csv&from=1");

  assert.match(response.headers.get("content-type"), /^text\/csv/);
  assert.deepEqual((await response.text()).split("\n"), [
    "run,tag,step,time,value",
    `a,lr,1,${T0 + 1.5},-Infinity`,
    `b,loss,1,${T0 + 1},0.1`,
    `b,loss,2,${T0 + 2},NaN`,
    "",
  ]);
  assert.equal(await server.text("scalars?format=csv&tag_glob=z"), "run,tag,step,time,value\n");
});

test("the binary form has blocks of rows, each after a line that names its series", async (t) => {
  const server = await serveLogs(t, { a: [curve('="x"', [9, 0.1, NaN]), curve("y", [5, 6])] });
  const response = await server.request("api/scalars?format=binary&from=1");
  const row = (step, value) => {
    const bytes = Buffer.alloc(24);
    bytes.writeBigInt64LE(BigInt(step));
    bytes.writeDoubleLE(T0 + step, 8);
    bytes.writeDoubleLE(Math.fround(value), 16);
    return bytes;
  };
  const line = (tag, count) => Buffer.from(`${JSON.stringify({ run: "a", tag, count })}\n`);

  assert.equal(response.headers.get("content-type"), "application/octet-stream");
  assert.deepEqual(
    Buffer.from(await response.arrayBuffer()),
    Buffer.concat([line('="x"', 2), row(1, 0.1), row(2, NaN), line("y", 1), row(1, 6)]),
  );
  for (const other of ["buckets=2", "neighbours=true", "smooth=0.5"]) {
    assert.match(await server.text(`scalars?format=binary&${other}`, 400), /does not go with/);
  }
});

test("non-finite points are listed as unbroken stretches, for the series that have any", async (t) => {
  const long = range(6000).map((step) => (step >= 1000 && step < 4500 ? NaN : 1));
  const server = await serveLogs(t, {
    ".": [
      curve("fine", [1, 2]),
      curve("grad", [NaN, 1, Infinity, NaN, -Infinity, 1, NaN]),
      curve("long", long),
      curve(
        "weights",
        [1, NaN].map((value) => [0, value]),
        { as: floats },
      ),
    ],
  });
  const span = (first, last) => ({
    ...{ first_step: first, last_step: last, first_time: T0 + first, last_time: T0 + last },
    count: last - first + 1,
  });
  const spans = async (query) => column(await server.list(`nonfinite?${query}`), "spans");

  assert.deepEqual(await spans(""), [
    [span(0, 0), span(2, 4), span(6, 6)],
    [span(1000, 4499)],
    [span(1, 1)],
  ]);
  assert.deepEqual(await spans("from=3&to=5"), [[span(3, 4)]]);
  assert.deepEqual(await spans("last=2&tag=grad"), [[span(6, 6)]]);
  assert.deepEqual(await spans("tag=fine"), []);
});
