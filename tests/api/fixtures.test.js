// Logs from real writers, held against the answers in tests/fixtures/NAME.json.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";
import { assertClose, assertHas, column, sum } from "../support/checks.js";
import { packed } from "../support/events.js";
import { serve } from "../support/logs.js";
import { fixture } from "../support/server.js";

const NONFINITE_TEXT = { NaN: "nan", Infinity: "inf", "-Infinity": "-inf" };

/** The answers were computed in Python, so each point is spelt as it was there. */
function digestRow(step, time, value) {
  const single = Float32Array.of(value + 0);
  const valueText = Number.isFinite(single[0]) ? packed(single).toString("hex") : value;
  const timeText = Number.isInteger(time) ? time.toFixed(1) : time;
  return `${step} ${timeText} ${NONFINITE_TEXT[value] ?? valueText}`;
}

function digest({ step, time, value }) {
  const rows = step.map((_, index) => digestRow(step[index], time[index], value[index]));
  return createHash("sha256").update(rows.sort().join("\n")).digest("hex").slice(0, 16);
}

function mass(histograms) {
  return sum(histograms.flatMap((each) => (each.has_nonfinite ? [] : each.counts)));
}

/** What the server says of each series of a run, under the names that the answers use. */
async function seriesFacts(server, run) {
  const facts = {};

  for (const route of ["series", "scalars", "histograms"]) {
    for (const entry of await server.list(`${route}?${new URLSearchParams({ run })}`)) {
      Object.assign(
        (facts[`${entry.tag} (${entry.kind})`] ??= {}),
        entry,
        entry.points && { digest: digest(entry.points) },
        entry.histograms && { mass: mass(entry.histograms) },
      );
    }
  }
  return facts;
}

/** The answers give what is in a run's own files. It inherits what the rest of its trial has. */
function hparamsOfTrial(answers, runs, run) {
  const { trial } = runs.find(({ name }) => name === run);
  const members = runs.filter((each) => each.trial === trial);
  return Object.assign({}, ...members.map(({ name }) => answers[name].hparams));
}

async function checkRun(server, run, { series, ...expected }) {
  const query = new URLSearchParams({ run });
  const { hparams } = await server.one(`runs?${query}`);
  const { first, findings } = await server.one(`health?${query}`);
  const observed = {
    hparams,
    first: first && { tag: first.tag, step: first.step },
    damaged: column(findings, "kind").includes("damaged"),
  };
  assert.deepEqual({ [run]: observed }, { [run]: expected });

  const facts = await seriesFacts(server, run);
  assert.deepEqual(Object.keys(facts).sort(), Object.keys(series).sort());
  for (const [name, figures] of Object.entries(series)) {
    for (const [key, value] of Object.entries(figures)) {
      assertClose(facts[name][key], value, { tolerance: 1e-6, label: `${run}: ${name}: ${key}` });
    }
  }
}

const folders = readdirSync(fixture(), { withFileTypes: true }).filter((each) =>
  each.isDirectory(),
);

for (const { name } of folders) {
  test(`${name} reads as its answers say`, async (t) => {
    const answers = JSON.parse(readFileSync(fixture(`${name}.json`), "utf8"));
    const server = await serve(t, [fixture(name)]);
    const runs = await server.list("runs");

    assert.deepEqual(column(runs, "name"), Object.keys(answers).sort());
    for (const [run, expected] of Object.entries(answers)) {
      await checkRun(server, run, { ...expected, hparams: hparamsOfTrial(answers, runs, run) });
    }
  });
}

test("a real divergence is traced to the gradient that overflowed before the loss", async (t) => {
  const server = await serve(t, [fixture("torch-diverges")]);
  const { first, findings } = await server.one("health");
  const finding = (tag) => findings.find((each) => each.tag === tag && each.kind === "nonfinite");

  assertHas(first, { tag: "grad_norm/head", step: 64, value: "Infinity" });
  assert.equal(first.message, "+Inf (was 189.7); non-finite for good from step 68");
  assert.match(finding("grads/head").message, /^2 of 48 values non-finite/);
  assertHas(finding("loss/train"), { severity: "error", step: 68, value: "NaN" });
});

test("real images are served at the size that the list gives", async (t) => {
  const server = await serve(t, [fixture()]);
  const images = column(await server.list("images"), "images").flat();

  assert.ok(images.length > 0);
  for (const { url, width, height } of images) {
    const response = await server.request(url);
    const png = Buffer.from(await response.arrayBuffer());
    assert.equal(response.headers.get("content-type"), "image/png");
    assert.deepEqual([png.readUInt32BE(16), png.readUInt32BE(20)], [width, height]);
  }
});

test("rebinning keeps the count of every real histogram, finite or not", async (t) => {
  const server = await serve(t, [fixture()]);
  const totals = async (route) =>
    (await server.list(route)).flatMap(({ histograms }) => column(histograms, "counts").map(sum));

  assertClose(await totals("histograms?bins=17"), await totals("histograms"));
});
