// Audio, precision-recall curves and layouts of charts, and the steps of any series.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHas, column, range } from "../support/checks.js";
import { DTYPE, field, scalar } from "../support/events.js";
import { exportPage } from "../support/export.js";
import { serveLogs } from "../support/logs.js";
import { T0, atStep, audio, clips, curve, chartLayout, prCurve } from "../support/values.js";
import { strings, tensorOf, text, wav } from "../support/values.js";
import { assertGuarded } from "../support/wire.js";

const COUNTS = [
  [4, 3, 0],
  [4, 1, 0],
];

const LOSSES = { title: "both", tags: ["loss/.*", "val"], margins: [] };
const BAND = { title: "band", tags: [], margins: [{ value: "mean", lower: "lo", upper: "hi" }] };

async function download(server, url) {
  const response = await server.request(url);
  assertGuarded(response.headers);
  return [response.headers.get("content-type"), Buffer.from(await response.arrayBuffer())];
}

test("audio is served from either form, with a URL for each clip", async (t) => {
  const pairs = [
    [wav(2), "first"],
    [wav(3), "<b>\0"],
  ];
  const server = await serveLogs(t, {
    ".": [atStep(1, audio("speech", wav(1))), atStep(2, clips("speech", pairs))],
  });
  const served = [];

  for (const { url, ...entry } of (await server.one("audio")).clips) {
    served.push({ ...entry, file: await download(server, url) });
  }
  const expected = (step, sample, label, frames) => ({
    ...{ step, time: T0 + step, sample, label },
    ...{ content_type: "audio/wav", file: ["audio/wav", wav(frames)] },
  });
  assert.deepEqual(served, [
    expected(1, 0, "", 1),
    expected(2, 0, "first", 2),
    expected(2, 1, "<b>\0", 3),
  ]);
  assert.match((await server.get("clip?run=.&tag=speech&id=1", 404)).error, /no clip/);
  assert.match((await server.get("clip?run=.&tag=speech", 400)).error, /api\/audio gives/);
});

test("a clip's type is told from its bytes, whatever the log calls it", async (t) => {
  const files = [
    ["audio/wav", "RIFF\0\0\0\0WAVE<script>"],
    ["audio/flac", "fLaC\0"],
    ["audio/ogg", "OggS\0"],
    ["audio/mpeg", "ID3\x04"],
    ["audio/mpeg", "\xff\xfb\x90"],
    ["audio/mp4", "\0\0\0 ftypM4A "],
    ["application/octet-stream", "<html><script>alert(1)</script>"],
    ["application/octet-stream", "#EXTM3U\n"],
    ["application/octet-stream", "RIFF"],
  ].map(([type, bytes]) => [type, Buffer.from(bytes, "latin1")]);
  const as = (tag, bytes) => audio(tag, bytes, "text/html");
  const server = await serveLogs(t, { ".": curve("speech", column(files, 1), { as }) });
  const urls = column((await server.one("audio")).clips, "url");

  assert.deepEqual(await Promise.all(urls.map((url) => download(server, url))), files);
});

test("a precision-recall curve has its figures at every threshold", async (t) => {
  const server = await serveLogs(t, { ".": curve("pr", Array(9).fill(COUNTS), { as: prCurve }) });
  const { pr_curves } = await server.one("pr_curves?steps=3");

  assert.deepEqual(column(pr_curves, "step"), [0, 4, 8]);
  assert.deepEqual(pr_curves[0], {
    step: 0,
    time: T0,
    thresholds: [0, 0.5, 1],
    true_positives: [4, 3, 0],
    false_positives: [4, 1, 0],
    true_negatives: [0, 3, 4],
    false_negatives: [0, 1, 4],
    precision: [0.5, 0.75, 0],
    recall: [1, 0.75, 0],
  });
});

test("layouts are served as logged, and the page gets the newest ones merged", async (t) => {
  const categories = [{ title: "Losses", closed: true, charts: [LOSSES] }];
  const server = await serveLogs(t, {
    a: [atStep(0, chartLayout([{ title: "Old", charts: [] }])), atStep(0, chartLayout(categories))],
    b: atStep(0, chartLayout([{ title: "Losses", charts: [BAND, LOSSES] }])),
    c: atStep(0, strings("custom_scalars__config__", ["\n"], { plugin: "custom_scalars" })),
  });
  const { api } = await exportPage(t, [server.root]);

  assert.deepEqual((await server.one("layouts?run=a&last=1")).layouts, [
    { step: 0, time: T0, categories },
  ]);
  assert.deepEqual(await api.layouts(["a", "b", "c"]), [
    { title: "Losses", closed: true, charts: [LOSSES, BAND] },
  ]);
  assert.deepEqual(await api.layouts(["c"]), []);
});

test("these series keep the detail that they had as `other`, and a NaN is no finding", async (t) => {
  const server = await serveLogs(t, {
    ".": atStep(0, audio("a", wav(1)), chartLayout([]), prCurve("pr", [[NaN], [1]])),
  });
  const [sound, charts, pr] = await server.list("series");

  assertHas(sound, { kind: "audio", count: 1, detail: "audio" });
  assertHas(charts, { kind: "layout", detail: `data for TensorBoard's "custom_scalars" plugin` });
  assertHas(pr, { kind: "pr_curve", nonfinite: 0, min: null });
  assert.deepEqual((await server.one("health")).findings, []);
});

test("a malformed point says what is wrong, and spoils no other", async (t) => {
  const floats = (plugin, shape) =>
    tensorOf("x", { dtype: DTYPE.float32, shape, data: [field.float(5, 1)], plugin });
  const words = (plugin, items, shape) => strings("x", items, { plugin, shape });
  const cases = {
    audio: [
      [/cannot be decoded/, Buffer.concat([field.bytes(1, "x"), field.bytes(6, "\x22\x7f")])],
      [/no sound/, audio("x", "")],
      [/tensor of strings/, words("audio", ["a", "b", "c"], [1, 2])],
      [/tensor of strings/, words("audio", ["a", "b"], [2 ** 62, 2])],
      [/tensor of strings/, floats("audio", [])],
      [null, audio("x", wav(1))],
    ],
    pr_curves: [
      ...[[], [6], [5, 2], [6, 0], [6, -1]].map((shape) => [/6 rows/, floats("pr_curves", shape)]),
      [/6 rows/, words("pr_curves", range(6).map(String), [6, 1])],
      [/fewer numbers/, floats("pr_curves", [6, 2 ** 40])],
      [null, prCurve("x", COUNTS)],
    ],
    layouts: [
      [/one string/, floats("custom_scalars", [])],
      [/cannot be decoded/, words("custom_scalars", ["\x12\x7f"])],
      // Enough for a 32-bit program too, in which a part takes half the memory.
      [/too many parts/, words("custom_scalars", ["\x12\x00".repeat(1_200_000)])],
      [null, words("custom_scalars", [""])],
    ],
  };
  const logs = Object.entries(cases).map(([route, all]) => [
    route,
    all.map(([, value], step) => atStep(step, value, scalar("loss", 1))),
  ]);
  const server = await serveLogs(t, Object.fromEntries(logs));

  for (const [route, all] of Object.entries(cases)) {
    const points = (await server.one(route))[route === "audio" ? "clips" : route];

    assert.deepEqual(column(points, "step"), range(all.length));
    all.forEach(([error], step) => assert.match(points[step].error ?? "", error ?? /^$/));
    assertHas(await server.one(`series?run=${route}&tag=loss`), { count: all.length });
  }
  await exportPage(t, [server.root]);
});

test("/api/steps has the step of every point, in the order of the log", async (t) => {
  const steps = [...range(3000), 7, 7];
  const server = await serveLogs(t, { ".": steps.map((step) => atStep(step, text("t", ""))) });

  assertHas(await server.one("steps"), { tag: "t", kind: "text", steps });
  assert.deepEqual((await server.one("steps?from=6&to=7")).steps, [6, 7, 7, 7]);
  assert.deepEqual((await server.one("steps?last=0")).steps, []);
});
