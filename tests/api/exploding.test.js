// The `exploding` finding: its edges, and random curves held against a plain model of the rule.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHas, column, range, seeded } from "../support/checks.js";
import { eventually, serveLogs } from "../support/logs.js";
import { T0, curve, double, floats } from "../support/values.js";

const times = (count, value) => Array(count).fill(value);

function isExploding(values) {
  const magnitudes = values.filter(Number.isFinite).map(Math.abs);
  const last = magnitudes.pop();
  const isNew = magnitudes.every((earlier) => earlier < last);
  const history = magnitudes.slice(-100).sort((a, b) => a - b);
  const middle = (history.length - 1) / 2;
  const median = (history[Math.floor(middle)] + history[Math.ceil(middle)]) / 2;

  return isNew && history.length >= 10 && median !== 0 && last > 100 * median;
}

const explosions = (run) => run.findings.filter(({ kind }) => kind === "exploding");

/** The names of the curves that the server calls exploding, sorted. */
async function flagged(t, curves) {
  const records = Object.entries(curves).map(([tag, values]) => curve(tag, values, { as: double }));
  const server = await serveLogs(t, { ".": records }, ["--role", "*=gradient"]);
  return column(explosions(await server.one("health")), "tag").sort();
}

const EXPLODING = {
  "just over 100 times": [...times(10, 1), 100.00001],
  "negative values": [...times(10, -1), -101],
  "a median between two values": [...times(5, 1), ...times(5, 3), 201],
  "zeros in the lower half": [...times(5, 0), ...times(5, 2), 101],
  "a large past beyond 100 points": [...times(2000, 100), ...times(51, 1), 101],
  "49 large values before it": [...times(60, 1), ...times(49, 1000), 1001],
  "non-finite points after it": [...times(10, 1), 101, ...times(3000, NaN)],
  "non-finite points before it": [...times(10, 1), ...times(200, Infinity), 101],
  "the smallest numbers": [...times(10, Number.MIN_VALUE), 1],
};

const CALM = {
  "exactly 100 times": [...times(10, 1), 100],
  "nine points before it": [...times(9, 1), 1e9],
  "nine finite points before it": [...times(9, 1), NaN, 1e9],
  "a median of zero": [...times(6, 0), ...times(5, 1), 1e9],
  "a median between two values, not passed": [...times(5, 1), ...times(5, 3), 200],
  "a spike that passed": [...times(20, 1), 1e9, 1],
  "50 large values before it": [...times(60, 1), ...times(50, 1000), 1001],
  "a value that it has had before": [1000, ...times(200, 1), 1000],
  "a value that it has passed below zero": [-1001, ...times(200, 1), 1000],
  "a collapse": [...times(20, 1), 1e-9],
  "the largest numbers": times(11, Number.MAX_VALUE),
  "nothing finite": times(20, NaN),
};

test("the rule holds at its edges", async (t) => {
  const curves = { ...EXPLODING, ...CALM };
  const byModel = Object.keys(curves).filter((name) => isExploding(curves[name]));

  assert.deepEqual(byModel, Object.keys(EXPLODING));
  assert.deepEqual(await flagged(t, curves), byModel.sort());
});

test("random curves are judged as the model judges them", async (t) => {
  const random = seeded(3);
  const palette = [0, 1, -1, 2, 3, 150, -201, 1000, 1e5, NaN, -Infinity];
  const curves = {};

  for (const index of range(300)) {
    const colours = range(2 + random(3)).map(() => palette[random(palette.length)]);
    const history = range(5 + random(130)).map(() => colours[random(colours.length)]);
    curves[`c${index}`] = [...history, [101, 202, -300, 1e4, 2e5][random(5)]];
  }
  const expected = Object.keys(curves).filter((name) => isExploding(curves[name]));

  assert.ok(expected.length > 50 && expected.length < 250, `${expected.length} explode`);
  assert.deepEqual(await flagged(t, curves), expected.sort());
});

test("it is a warning about the last finite point, and goes when the value does", async (t) => {
  const server = await serveLogs(t, { ".": curve("loss", [...times(10, 0.5), 0.1, -77.7]) });
  const run = await server.one("health");

  assertHas(run, { state: "warning", first: null });
  assert.deepEqual(run.findings, [
    {
      kind: "exploding",
      severity: "warning",
      tag: "loss",
      step: 11,
      time: T0 + 11,
      value: -77.7,
      previous: 0.1,
      message: "exploding: -77.7 (usually 0.5)",
      evidence: [],
      advice: null,
    },
  ]);

  server.write({ ".": curve("loss", [1], { step: 12 }) });
  await eventually(async () => (await server.one("health")).state, "ok");
});

test("history runs across files, without superseded points, ignored tags or tensors", async (t) => {
  const spike = [...times(10, 1), 1000];
  const logs = {
    "continued/tfevents.1": curve("grad", times(10, 1)),
    "continued/tfevents.2": curve("grad", [1000], { step: 10 }),
    "resumed/tfevents.1": curve("grad", spike),
    "resumed/tfevents.2": curve("grad", [1, 2000], { step: 5, time: T0 + 100 }),
    ignored: curve("aux_loss", spike),
    tensor: curve("grad", spike, { as: (tag, value) => floats(tag, [value, value]) }),
  };
  const runs = await (await serveLogs(t, logs, ["--ignore", "aux_loss"])).list("health");
  const exploding = runs.filter((run) => explosions(run).length);

  assert.deepEqual(column(exploding, "name"), ["continued"]);
});

test("only losses, gradients, weights and activations explode", async (t) => {
  const judged = ["act_norm", "grad_norm", "val_loss", "weight_norm"];
  const others = ["accuracy", "loss_scale", "lr", "samples_per_second", "tokens", "x"];
  const records = [...judged, ...others].map((tag) => curve(tag, [...times(10, 1), 1000]));
  const run = await (await serveLogs(t, { ".": records })).one("health");

  assert.deepEqual(column(explosions(run), "tag").sort(), judged);
});
