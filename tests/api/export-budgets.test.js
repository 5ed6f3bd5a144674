// What an exported page keeps of logs that are over its budgets, and what it says of that.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { test } from "node:test";
import { assertClose, assertHas, column, range, sum } from "../support/checks.js";
import { scalar, summaryRecord } from "../support/events.js";
import { exportPage, overBudget } from "../support/export.js";
import { serve, writeLogs } from "../support/logs.js";
import { tempFolder } from "../support/server.js";
import {
  T0,
  atStep,
  audio,
  curve,
  histogramRows,
  image,
  prCurve,
  text,
  wav,
} from "../support/values.js";

test("reduced scalars keep their spikes, NaNs and means, and small series stay whole", async (t) => {
  const length = 20_000;
  const special = { 777: 1000, 778: -1000, 5003: NaN, 5004: Infinity, 19_999: -Infinity };
  const loss = range(length).map((step) => special[step] ?? 2 + Math.sin(step / 900));
  const flicker = range(length).map((step) => (step % 3 ? 1 : NaN));
  const abandoned = range(length).map((step) => (step === 15_000 ? 99 : 1));

  const root = writeLogs(tempFolder(t), {
    a: [curve("loss", loss), curve("flicker", flicker), curve("small", range(500))],
    "b/1.tfevents": curve("loss", abandoned),
    "b/2.tfevents": curve("loss", [1, 1], { step: 10_000, time: T0 + 2 * length }),
    bulk: overBudget(),
  });
  const server = await serve(t, [root]);
  const { api, notes } = await exportPage(t, [root]);
  const query = { runs: ["a"], tag: "loss", kind: "scalar" };

  assert.match(
    notes,
    /^tailboard: reduced 103 of 104 scalar series \(.*\): bulk\/0, .* 94 more\n$/,
  );
  assert.match(api.reduction(query), /up to 4 points merged/);
  assert.equal(api.reduction({ ...query, tag: "small" }), "");

  await t.test("a chart's buckets are the server's", async () => {
    const [{ buckets, width }] = await api.scalars({ ...query, buckets: 400, smooth: 0.9 });
    const theirs = await server.get("scalars?run=a&tag=loss&buckets=400&smooth=0.9");
    const { mean, smoothed, ...exact } = theirs.series[0].buckets;

    assert.equal(width, theirs.width);
    assertHas(buckets, exact);
    assertClose(buckets.mean, mean, { tolerance: 1e-6 });

    // The order of the two spikes inside their stretch is lost, and with it their wake.
    assertClose(buckets.smoothed.slice(20), smoothed.slice(20), { tolerance: 1e-3 });
  });

  await t.test("every axis has every point, at any zoom", async () => {
    for (const x of ["step", "relative", "time"]) {
      for (const limit of [3, 1_000_000]) {
        const [{ buckets }] = await api.scalars({ ...query, x, buckets: limit });
        const totals = ["count", "nan", "pos_inf", "neg_inf"].map((name) => sum(buckets[name]));

        assert.deepEqual(totals, [length, 1, 1, 1]);
        assert.deepEqual([Math.min(...buckets.min), Math.max(...buckets.max)], [-1000, 1000]);
      }
    }
  });

  await t.test("a few non-finite points keep their steps, and many their count", async () => {
    const [{ buckets }] = await api.scalars({ ...query, buckets: 64, range: [5003, 5004] });
    assertHas(buckets, { first_step: [5003, 5004], nan: [1, 0], pos_inf: [0, 1] });

    const [{ spans }] = await api.nonfinite({ ...query, tag: "flicker" });
    assert.equal(sum(column(spans, "count")), flicker.filter(Number.isNaN).length);
  });

  await t.test("superseded points stay apart", async () => {
    const ask = (more) => api.scalars({ runs: ["b"], tag: "loss", buckets: 1, ...more });

    assertHas((await ask())[0].buckets, { count: [10_002], max: [1] });
    assertHas((await ask({ superseded: true }))[0].buckets, { count: [10_000], max: [99] });
  });

  await t.test(
    "statistics are of all points, and a CSV does not pass means for points",
    async () => {
      const csv = await (await api.scalarsCsv({ ...query, smooth: 0, range: [777, 777] })).text();

      assert.deepEqual(await api.summaries(query), await server.list("series?run=a&tag=loss"));
      assert.match(csv, /^run,tag,first_step,last_step,.*\na,loss,776,779,.*,4,-1000,1000,.*\n$/);
    },
  );
});

test("thinned histograms keep their ends, their farthest values and every bad step", async (t) => {
  const bins = range(1000).map((i) => [i / 7, (i + 1) / 7, 1]);
  const outer = {
    301: [-5e6, 0, 1],
    303: [200, 5e6, 1],
    601: [200, Infinity, 1],
    903: [NaN, NaN, 1],
  };
  const rowsAt = (step) =>
    step === 301 ? [outer[step], ...bins] : [...bins, outer[step] ?? [200, 201, 1]];
  const records = range(2000).map((step) => atStep(step, histogramRows("w", rowsAt(step))));

  const { api, notes } = await exportPage(t, [writeLogs(tempFolder(t), { a: records })]);
  const query = { runs: ["a"], tag: "w", kind: "histogram" };
  const steps = column(await api.histograms(query), "step");
  const badSteps = async (more) =>
    column((await api.nonfinite({ ...query, ...more }))[0].spans, "first_step");

  assert.equal(notes, "tailboard: reduced 1 of 1 histogram series (left out steps): w\n");
  assert.match(api.reduction(query), /about 1,\d\d\d of 2,000 steps/);
  assert.deepEqual(
    steps,
    range(2000).filter((step) => steps.includes(step)),
  );
  assert.deepEqual(
    [0, 301, 303, 601, 1999].filter((step) => !steps.includes(step)),
    [],
  );
  assert.deepEqual(await badSteps(), [601, 903]);
  assert.deepEqual(await badSteps({ range: [700, 950] }), [903]);
});

test("texts and images are thinned to their budgets, each series to its share", async (t) => {
  const picture = randomBytes(400_000);
  const records = range(60).map((step) =>
    summaryRecord(step, [
      image("large", picture),
      image("small", Buffer.from("GIF8")),
      text("log", step % 10 === 5 ? "x".repeat(2_000_000) : "short"),
      scalar("loss", 1),
    ]),
  );

  const { api, notes, html } = await exportPage(t, [writeLogs(tempFolder(t), { a: records })]);
  async function media(tag, kind) {
    const source = { runs: ["a"], tag, kind };
    const [{ steps }] = await api.steps(source);
    return (await Promise.all(steps.map((step) => api.media({ ...source, step })))).flat();
  }
  const [large, log] = [await media("large", "image"), await media("log", "text")];

  assert.match(notes, /1 of 1 text series .*: log\n.*1 of 2 image series .*: large\n$/);
  assert.equal((await media("small", "image")).length, 60);
  assert.deepEqual([large.length, large[0].step, large.at(-1).step], [39, 0, 59]);
  assert.ok(sum(log.map((one) => one.text.length)) <= 8e6);
  assert.equal(log.at(-1).step, 59);
  assert.ok(html.length < 22e6);
});

test("so are audio and precision-recall curves", async (t) => {
  const counts = [range(4000).reverse(), range(4000).reverse()];
  const records = range(50).map((step) =>
    summaryRecord(step, [audio("speech", wav(200_000)), prCurve("pr", counts)]),
  );
  const { api, notes } = await exportPage(t, [writeLogs(tempFolder(t), { a: records })]);

  assert.match(notes, /1 of 1 audio series .*: speech\n.*1 of 1 pr_curve series .*: pr\n$/);
  for (const [tag, kind] of [
    ["speech", "audio"],
    ["pr", "pr_curve"],
  ]) {
    const [{ steps }] = await api.steps({ runs: ["a"], tag, kind });
    assert.deepEqual([steps[0], steps.at(-1), steps.length < 40], [0, 49, true]);
  }
});

test("steps too large for twice the budget are left out, the largest first", async (t) => {
  const logs = {
    a: [
      curve("huge", [Buffer.alloc(33e6)], { as: image }),
      curve("large", Array(2).fill(Buffer.alloc(17e6)), { as: image }),
      curve("small", Array(3).fill("GIF8"), { as: image }),
      atStep(0, text("log", "x".repeat(17e6))),
    ],
  };
  const { api, notes, html } = await exportPage(t, [writeLogs(tempFolder(t), logs)]);
  const source = (tag) => ({ runs: ["a"], tag, kind: tag === "log" ? "text" : "image" });
  const stepsOf = async (tag) => (await api.steps(source(tag)))[0].steps;

  assert.deepEqual(notes.trimEnd().split("\n"), [
    "tailboard: left out 1 of 1 text series (no room for even one step): log",
    "tailboard: reduced 1 of 3 image series (left out steps): large",
    "tailboard: left out 1 of 3 image series (no room for even one step): huge",
  ]);
  assert.deepEqual(await Promise.all(["log", "huge", "large", "small"].map(stepsOf)), [
    [],
    [],
    [1],
    [0, 1, 2],
  ]);
  assert.equal(api.reduction(source("huge")), "Too large to export: 1 of 1 run left out");
  assert.match(api.reduction(source("large")), /1 of 2 steps/);
  assert.ok(html.length < 24e6);
});
