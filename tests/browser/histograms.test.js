// What heat maps draw, and what they say about bad steps.

import assert from "node:assert/strict";
import { DTYPE, eventFile, summaryRecord, tensor } from "../support/events.js";
import { fixture, tempFolder } from "../support/server.js";
import { findChart, pageTest, showsText } from "./harness.js";

pageTest("a heat map follows the values, on the scale of its finite steps", async (t, open) => {
  const logs = tempFolder(t);
  const file = eventFile(logs);
  const log = (step, content) =>
    file.append(summaryRecord(step, [tensor("w", { dtype: DTYPE.float32, content })]));

  for (let step = 0; step < 10; step++) {
    const values = Float32Array.from({ length: 200 }, (_, i) => step + i / 200);
    log(step, values);
  }
  log(10, Float32Array.of(1e30, NaN, NaN, Infinity));

  const { page } = await open(logs);
  const chart = await findChart(page, "w in .");

  assert.ok(await chart.drawnAt(1, 1.5));
  assert.ok(await chart.drawnAt(8, 8.5));
  assert.ok(!(await chart.drawnAt(1, 8.5)));
  assert.ok((await chart.labels("y")).includes("bad"));

  await chart.hover(10);
  await showsText(chart.tooltip, /^step 10 2 NaN, 1 \+Inf of 4 values$/);
  await chart.hover(3);
  await showsText(chart.tooltip, /^step 3 200 values from 3 to 3\.995/);
});

pageTest("bad steps have a count only if their writer left one", async (t, open) => {
  const { page } = await open(fixture("nan-histograms"));

  const torch = await findChart(page, "h in torch");
  await showsText(torch.card, /7 of 1,000 values non-finite/);

  const tensorflow = await findChart(page, "h in tf2");
  await showsText(tensorflow.card, /count not recorded/);
  assert.ok((await tensorflow.ink(2)).length > 1000, "the finite steps are still drawn");
});
