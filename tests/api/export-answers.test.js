// Holds an exported page's answers against those that the served page gets from the real server.

import assert from "node:assert/strict";
import { test } from "node:test";
import { httpApi } from "../../web/src/api/client.js";
import { MEDIA_LISTS } from "../../web/src/api/media.js";
import { range, seeded, sum } from "../support/checks.js";
import { summaryRecord, scalar } from "../support/events.js";
import { exportPage } from "../support/export.js";
import { serve, writeLogs } from "../support/logs.js";
import { fixture, tempFolder } from "../support/server.js";
import { atStep, curve, double, floats, histogramRows, image, T0 } from "../support/values.js";
import { audio, prCurve, text, wav } from "../support/values.js";

/** A float32 reaches the page as its shortest text, which is a slightly different double. */
const TOLERANCE = 1e-6;

/** Every field of `ours` must be in `theirs`. A list's numbers are as exact as its largest. */
function assertAgrees(ours, theirs, path, scale = 0) {
  if (
    typeof ours === "number" &&
    typeof theirs === "number" &&
    /mean|smooth|edges|counts/.test(path)
  ) {
    const slack = TOLERANCE * Math.max(scale, Math.abs(theirs));
    assert.ok(
      ours === theirs || Math.abs(ours - theirs) <= slack,
      `${path}: ${ours} is not ${theirs}`,
    );
  } else if (Array.isArray(ours)) {
    const sizes = theirs.filter((item) => typeof item === "number").map(Math.abs);
    const largest = /edges|counts/.test(path) ? Math.max(0, ...sizes) : 1e-3;
    assert.equal(ours.length, theirs.length, `${path}: length`);
    ours.forEach((item, i) => assertAgrees(item, theirs[i], `${path}[${i}]`, largest));
  } else if (ours && typeof ours === "object") {
    Object.keys(ours).forEach((key) => assertAgrees(ours[key], theirs[key], `${path}.${key}`));
  } else {
    assert.equal(ours, theirs, `${path}: ${ours} is not ${theirs}`);
  }
}

/** The two APIs over the same logs, and `compare`, which asks both the same. */
async function openBoth(t, root) {
  const server = await serve(t, [root]);
  const { api, notes } = await exportPage(t, [root]);
  assert.equal(notes, "");

  const { fetch } = globalThis;
  t.mock.method(globalThis, "fetch", (url, options) => fetch(new URL(url, server.url), options));

  async function compare(method, query, prepare = (answer) => answer) {
    const [ours, theirs] = [await api[method](query), await httpApi[method](query)];
    const label = `${method} ${JSON.stringify(query)} `.replace(/smooth/, "weight");
    assertAgrees(prepare(ours), prepare(theirs), label);
    return ours;
  }
  return { server, api, compare };
}

async function compareScalars({ compare }, runs, tag, { first_step, last_step, last_time }) {
  const middle = [first_step + 0.5, (first_step + last_step) / 2];
  const drawn = (answer) => answer.filter(({ buckets }) => buckets.count.length > 0);

  for (const shape of [
    { buckets: 512 },
    { buckets: 5, smooth: 0.9 },
    { buckets: 16, smooth: 0.6, range: middle },
    { buckets: 32, x: "relative" },
    { buckets: 7, x: "relative", range: [0.01, 9], smooth: 0.99 },
    { buckets: 64, x: "time" },
    { buckets: 3, x: "time", range: [last_time - 0.2, last_time] },
    { buckets: 16, superseded: true },
  ]) {
    await compare("scalars", { runs, tag, ...shape }, drawn);
  }
}

async function compareHistograms({ compare }, query, { first_step, last_step }) {
  // Only the server knows the limits behind a bad histogram's lost edges. No chart draws its bins.
  const drawn = (answer) =>
    answer.map((one) =>
      one.has_nonfinite ? { ...one, edges: [], counts: [sum(one.counts.map(Number))] } : one,
    );

  await compare("histograms", query);
  for (const shape of [
    { steps: 4, bins: 16 },
    { steps: 1, bins: 7, values: [-0.0123, 0.0456] },
    { steps: 9, bins: 5, range: [first_step + 1, last_step - 1] },
  ]) {
    await compare("histograms", { ...query, ...shape }, drawn);
  }
}

async function compareMedia({ server, api, compare }, query) {
  const [{ steps }] = await compare("steps", query);

  for (const step of new Set([steps[0], steps[steps.length >> 1], steps.at(-1)])) {
    const asked = { ...query, step };
    await compare("media", asked, (answer) => answer.map((one) => ({ ...one, url: "" })));

    const urls = (await httpApi.media(asked)).map(({ url }) => url);
    for (const [i, { url }] of (await api.media(asked)).entries()) {
      const response = url && (await server.request(urls[i]));
      const bytes = url && Buffer.from(await response.arrayBuffer()).toString("base64");
      assert.equal(url, url && `data:${response.headers.get("content-type")};base64,${bytes}`);
    }
  }
}

/** Asks about every series in several ways, and gives the kinds that it met. */
async function compareEverything(both) {
  const { api, compare } = both;
  const runs = (await compare("runs")).map(({ name }) => name);
  const byName = (tags) =>
    tags.map(({ tag, kind, points, last_step }) => `${tag} ${kind} ${points} ${last_step}`).sort();
  const sorted = (lists) =>
    lists.sort((a, b) => `${a.run}${a.kind}`.localeCompare(`${b.run}${b.kind}`));

  assert.deepEqual(await api.summaries({ runs }), await httpApi.summaries({ runs }));
  for (const chosen of [runs, ...runs.map((run) => [run])]) {
    await compare("tags", chosen, byName);
  }

  const tags = await api.tags(runs);
  for (const { tag, kind } of tags) {
    const summaries = (await api.summaries({ runs, tag })).filter((one) => one.kind === kind);
    await compare("nonfinite", { runs, tag }, sorted);
    await compare("nonfinite", { runs, tag, range: [3, summaries[0].last_step - 1] }, sorted);

    if (kind === "scalar") {
      await compareScalars(both, runs, tag, summaries[0]);
    }
    for (const summary of kind === "scalar" || kind === "other" ? [] : summaries) {
      const compareKind = kind in MEDIA_LISTS ? compareMedia : compareHistograms;
      await compareKind(both, { runs: [summary.run], tag, kind }, summary);
    }
  }
  return [...new Set(tags.map(({ kind }) => kind))].sort();
}

test("on the logs of real writers, a snapshot answers as the server does", async (t) => {
  const kinds = await compareEverything(await openBoth(t, fixture()));
  assert.deepEqual(kinds, ["histogram", "image", "other", "scalar", "tensor", "text"]);
});

test("so it does on extreme values, wandering steps, lost clocks and tags of two kinds", async (t) => {
  const random = seeded(7);
  const png = (step) => Buffer.from(`\x89PNG\r\n\x1a\n${"x".repeat(step)}`, "latin1");
  const root = writeLogs(tempFolder(t), {
    odd: [
      curve("huge", [1e308, 1.7e308, NaN, 1e308, Infinity, -Infinity, 5e-324], { as: double }),
      curve("constant", Array(40).fill(0.1), { step: -20, time: T0 }),
      curve("never", [NaN, NaN, Infinity]),
      ...range(300).map((i) =>
        summaryRecord(random(90), [scalar("wander", random(99))], T0 + i / 7),
      ),
      ...[0, NaN, T0, T0 + 1].map((time, i) => summaryRecord(i, [scalar("clock", i)], time)),
      ...range(20).map((step) =>
        atStep(
          step,
          scalar("both", step),
          floats("both", [step, -1, step === 6 ? NaN : 0.5]),
          histogramRows("both", [
            [-step, 0, 3],
            [0, 1e300, 4],
          ]),
          text("words", `step ${step}`),
          image("picture", png(step)),
          audio("speech", step === 3 ? "" : wav(step)),
          prCurve("pr", [
            [30, step],
            [9, 1],
          ]),
        ),
      ),
    ],
  });

  const kinds = await compareEverything(await openBoth(t, root));
  assert.deepEqual(kinds, ["audio", "histogram", "image", "pr_curve", "scalar", "tensor", "text"]);
});

test("a chart's CSV has the server's rows", async (t) => {
  const { server, api } = await openBoth(t, fixture("torch-diverges"));
  const cells = (csv) => csv.split("\n").map((row) => row.split(",").map((c) => Number(c) || c));

  for (const shape of [{ smooth: 0 }, { smooth: 0.6, x: "step", range: [60, 70] }]) {
    const query = { runs: ["."], tag: "grad_norm/head", ...shape };
    const theirs = await (await server.request(await httpApi.scalarsCsv(query))).text();
    const ours = await (await api.scalarsCsv(query)).text();

    assert.match(ours, /,Infinity/);
    assertAgrees(cells(ours), cells(theirs), shape.smooth ? "smoothed" : "exact");
  }
});
