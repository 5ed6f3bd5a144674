// The rows of the layers view.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  acrossLayers,
  barScale,
  describeSize,
  layerRows,
  searchRows,
} from "../../web/src/model/layers.js";

const gradients = (tag, size) => ({ tag, part: "gradients", size });

const LAYERS = [
  { name: "fc1", series: [gradients("grad/fc1.bias", 1e-9), gradients("grad/fc1.weight", 1e-8)] },
  { name: "relu", series: [{ tag: "out/relu", part: "activations", size: 0 }] },
  { name: "fc2", series: [gradients("grad/fc2.bias", 1e-3), gradients("grad/fc2.weight", 0.1)] },
];

test("bars are on a log scale, on which small differences stay small", () => {
  const bars = (...sizes) => {
    const all = sizes.map((size) => gradients("", size));
    return all.map(barScale(all));
  };

  assert.deepEqual(bars(1e-8, 1e-4, 1), [0.04, 0.5, 1]);
  assert.deepEqual(bars(0.1, 1), [0.75, 1]);
  assert.deepEqual(bars(0, null, "NaN", "Infinity"), [0, 0, 0, 0]);
});

test("dead units are a share", () => {
  const dead = { part: "dead_units", size: 0.25 };
  assert.deepEqual([describeSize(dead), barScale([dead])(dead)], ["25%", 0.25]);
});

test("a row tells its series apart, and has one finding of each kind, errors first", () => {
  const findings = LAYERS[0].series.map(({ tag }) => ({
    kind: "nonfinite",
    severity: "error",
    tag,
  }));
  const rows = layerRows(LAYERS, {
    findings,
    notes: [{ kind: "vanishing", tag: "grad/fc1.bias" }],
  });

  assert.deepEqual(
    rows.map((row) => row.findings.map(({ kind }) => kind)),
    [["nonfinite", "vanishing"], [], []],
  );
  assert.deepEqual(
    rows.flatMap(({ cells }) => cells.map(({ label }) => label)),
    ["weight", "bias", "", "weight", "bias"],
  );
  assert.deepEqual(searchRows(rows, "out/"), [rows[1]]);
});

test("a row has its layer's earliest error, whichever series that is in", () => {
  const findings = ["grad/fc1.weight", "grad/fc1.bias"].map((tag) => ({
    kind: "nonfinite",
    severity: "error",
    tag,
  }));
  assert.deepEqual(layerRows(LAYERS, { findings, notes: [] })[0].findings, [findings[0]]);
});

test("a size that is not finite says so", () => {
  assert.equal(describeSize(gradients("", null)), "NaN/Inf");
});

test("vanishing gradients are compared with each other layer's largest", () => {
  assert.deepEqual(
    acrossLayers(LAYERS, "grad/fc1.bias").map(({ tag }) => tag),
    ["grad/fc1.bias", "grad/fc2.weight"],
  );
  assert.deepEqual(acrossLayers(LAYERS, "loss"), []);
});
