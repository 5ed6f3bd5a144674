// The /data routes. The expected texts are TensorBoard's own spelling: `make test-peers` holds the
// routes against a real one.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { linkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertHas, column, range } from "../support/checks.js";
import { logFolder, run } from "../support/command.js";
import { DTYPE, histogram, scalar, summaryRecord, tensor } from "../support/events.js";
import { UNWATCHED, eventually, serve, serveLogs } from "../support/logs.js";
import { binary, fixture, tempFolder } from "../support/server.js";
import { T0, atStep, curve, double, floats, histogramRows, text } from "../support/values.js";

const SCALARS = "data/plugin/scalars/scalars";
const HISTOGRAMS = "data/plugin/histograms/histograms";

const claimed = (tag, dtype, content) =>
  tensor(tag, { dtype, content, shape: [], plugin: "scalars" });
const claimedDouble = (tag, value) => claimed(tag, DTYPE.float64, Float64Array.of(value));
const twoBuckets = (tag) => histogram(tag, { min: 1, max: 3, limits: [2, 4], counts: [1, 1] });

async function bodyOf(server, route, status = 200) {
  const response = await server.request(route);
  const body = await response.text();

  assert.equal(response.status, status, `${route}: ${body}`);
  return body;
}

test("runs are listed by their first event, and an empty one is left out", async (t) => {
  const server = await serveLogs(t, {
    a: curve("x", [1], { time: T0 + 5 }),
    c: curve("x", [1, 2, 3, 4, 5, 6, 7]),
    b: atStep(0, text("note", "")),
    timeless: curve("x", [1], { time: 0 }),
    empty: [],
  });

  assert.deepEqual(await server.json("data/runs"), ["timeless", "b", "c", "a"]);
});

test("tags are listed by run, for each plugin", async (t) => {
  const server = await serveLogs(t, {
    a: atStep(0, scalar("x", 1), scalar('"é\0', 1), twoBuckets("x")),
    b: atStep(0, text("note", ""), floats("raw", [1, 2]), double("unclaimed", 1)),
    c: atStep(0, claimedDouble("y", 1)),
  });
  const blank = { displayName: "", description: "" };

  assert.deepEqual(await server.json("data/plugin/scalars/tags"), {
    a: { x: blank, '"é\0': blank },
    c: { y: blank },
  });
  assert.deepEqual(await server.json("data/plugin/histograms/tags"), { a: { x: blank } });
  assert.match(await bodyOf(server, `${SCALARS}?run=b&tag=unclaimed`, 404), /no plugin claims/);
  assert.equal((await server.one("series?tag=unclaimed")).detail, undefined);
});

test("the small routes describe the server, even with nothing to show", async (t) => {
  const server = await serveLogs(t, {}, ["--window_title", "mine"]);
  const enabled = async () =>
    column(Object.values(await server.json("data/plugins_listing")), "enabled");

  assert.deepEqual(await server.json("data/runs"), []);
  assert.deepEqual(await server.json("data/plugin/scalars/tags"), {});
  assert.deepEqual(await server.json("data/logdir"), { logdir: server.root });
  assertHas(await server.json("data/environment"), {
    data_location: server.root,
    window_title: "mine",
  });
  assert.deepEqual(await enabled(), [false, false]);

  server.write({ a: curve("x", [1]) });
  await eventually(enabled, [true, false]);
});

test("numbers are spelled as Python spells them", async (t) => {
  const spellings = [
    [scalar("x", 0.1), "0.10000000149011612"],
    [scalar("x", 3), "3.0"],
    [scalar("x", -0), "-0.0"],
    [claimedDouble("x", 1e-4), "0.0001"],
    [claimedDouble("x", -9.5e-5), "-9.5e-05"],
    [claimedDouble("x", 1e16 - 2), "9999999999999998.0"],
    [claimedDouble("x", 1e16), "1e+16"],
    [claimedDouble("x", 5e-324), "5e-324"],
    [claimed("x", DTYPE.int64, BigInt64Array.of(2n ** 63n - 1n)), "9223372036854775807"],
    [scalar("x", NaN), '"NaN"', "nan"],
    [scalar("x", Infinity), '"Infinity"', "inf"],
    [scalar("x", -Infinity), '"-Infinity"', "-inf"],
  ];
  const step = (index) => 2n ** 62n + BigInt(index);
  const server = await serveLogs(t, {
    a: spellings.map(([value], index) => summaryRecord(step(index), [value], T0)),
  });
  const points = spellings.map(([, json], index) => `[${T0}.0, ${step(index)}, ${json}]`);
  const rows = spellings.map((each, index) => `${T0}.0,${step(index)},${each.at(-1)}\r\n`);

  assert.equal(await bodyOf(server, `${SCALARS}?run=a&tag=x`), `[${points.join(", ")}]`);
  const csv = await server.request(`${SCALARS}?run=a&tag=x&format=csv`);
  assert.equal(csv.headers.get("content-type"), "text/csv; charset=utf-8");
  assert.equal(await csv.text(), `Wall time,Step,Value\r\n${rows.join("")}`);
});

test("every point that counts is streamed, past any sample size", async (t) => {
  const server = await serveLogs(t, {
    "a/tfevents.1": [curve("x", range(6000)), curve("h", range(1100), { as: twoBuckets })],
    "a/tfevents.2": curve("x", [-1, -2], { step: 5000, time: T0 + 9000 }),
  });
  const response = await server.request(`${SCALARS}?run=a&tag=x`);

  assert.equal(response.headers.get("transfer-encoding"), "chunked");
  assert.deepEqual(column(await response.json(), 2), [...range(5000), -1, -2]);
  assert.deepEqual(column(await server.json(`${HISTOGRAMS}?run=a&tag=h`), 1), range(1100));
});

test("a HistogramProto loses its empty end buckets, and rows stay as logged", async (t) => {
  const proto = { min: -0.5, max: 2.5, limits: [-1, 0, 0.1, 3, 9], counts: [0, 2, 0, 1, 0] };
  const server = await serveLogs(t, {
    a: [
      atStep(0, histogram("h", proto)),
      atStep(1, histogram("h", { ...proto, counts: [0, 0, 0, 0, 0] })),
      atStep(
        2,
        histogramRows("h", [
          [0, NaN, 0],
          [1, Infinity, 4],
        ]),
      ),
    ],
  });

  assert.equal(
    await bodyOf(server, `${HISTOGRAMS}?run=a&tag=h`),
    "[[1700000000.0, 0, [[-0.5, 0.0, 2.0], [0.0, 0.1, 0.0], [0.1, 2.5, 1.0]]], " +
      "[1700000001.0, 1, []], " +
      '[1700000002.0, 2, [[0.0, "NaN", 0.0], [1.0, "Infinity", 4.0]]]]',
  );
});

test("a histogram whose file has changed unnoticed is left out", async (t) => {
  const records = range(2).map((step) => atStep(step, twoBuckets("h")));
  const root = logFolder(t, { "tfevents.1": records });
  const otherName = join(tempFolder(t), "link");
  linkSync(join(root, "tfevents.1"), otherName);
  const server = await serve(t, [root, ...UNWATCHED]);

  truncateSync(otherName, records[0].length);
  assert.deepEqual(column(await server.json(`${HISTOGRAMS}?run=.&tag=h`), 1), [0]);
});

test("requests are read as leniently as TensorBoard reads them", async (t) => {
  const server = await serveLogs(t, { a: curve("x", [1]) });

  for (const route of [
    `${SCALARS}?run=a&tag=x&experiment=&format=other&limit=0`,
    `${SCALARS}/?run=a&run=b&tag=x&tag=y`,
    `experiment/defaultExperimentId/${SCALARS}?run=a&tag=x`,
  ]) {
    assert.deepEqual(await server.json(route), [[T0, 0, 1]]);
  }

  assert.match(await bodyOf(server, `${SCALARS}?run=a`, 400), /needs both/);
  assert.match(await bodyOf(server, `${HISTOGRAMS}?tag=x`, 400), /needs both/);
  assert.match(await bodyOf(server, `${SCALARS}?run=a&tag=y`, 404), /the nearest is \\"x/);
  assert.match(await bodyOf(server, `${HISTOGRAMS}?run=a&tag=x`, 404), /of kind scalar/);
  for (const route of ["experiment/1/api/runs", "experiment/1", "data/", "api/runs/"]) {
    assert.match(await bodyOf(server, route, 404), /no route/);
  }
});

test("`get` and CGI give the server's bodies", async (t) => {
  const server = await serve(t, [fixture()]);

  for (const route of [
    ...["data/runs", "data/logdir", "data/environment", "data/plugins_listing"],
    ...["data/plugin/scalars/tags", "data/plugin/histograms/tags"],
    `${SCALARS}?run=tf1-restart&tag=accuracy&format=csv`,
    `${SCALARS}?run=torch-diverges&tag=loss`,
    `experiment/1/${HISTOGRAMS}?run=torch-resume&tag=head.weight`,
  ]) {
    const [path, query = ""] = route.split("?");
    const response = await server.request(route);
    const body = await response.text();
    const env = {
      GATEWAY_INTERFACE: "CGI/1.1",
      REQUEST_METHOD: "GET",
      PATH_INFO: `/${path}`,
      QUERY_STRING: query,
      TAILBOARD_LOGDIR: fixture(),
    };
    const cgi = spawnSync(binary, { env, encoding: "utf8" }).stdout;

    assertHas(await run(["get", fixture(), route]), { stdout: body, status: response.ok ? 0 : 1 });
    assert.ok(
      cgi.startsWith(`Status: ${response.status}`) && cgi.endsWith(`\r\n\r\n${body}`),
      route,
    );
  }
});
