// Zooming, choosing a y range and the log x axis, on a million steps with a point every 500.

import assert from "node:assert/strict";
import { scalar } from "../support/events.js";
import { writeLogs } from "../support/logs.js";
import { tempFolder, until } from "../support/server.js";
import { atStep } from "../support/values.js";
import { findChart, pageTest, settlesTo, showsText } from "./harness.js";

const falling = (step) => 0.5 + 2.5 * Math.exp(-step / 2e5);

/** A run for each function, which gives the value of `tag` at a step. */
function longRuns(t, tag, runs) {
  const log = (valueAt) =>
    Array.from({ length: 2001 }, (_, i) => atStep(i * 500, scalar(tag, valueAt(i * 500))));
  const entries = Object.entries(runs).map(([name, valueAt]) => [name, log(valueAt)]);
  return writeLogs(tempFolder(t), Object.fromEntries(entries));
}

/** The range that the URL gives for a parameter, or undefined. */
function rangeIn(page, name) {
  const written = new URLSearchParams(new URL(page.url()).hash.slice(1)).get(name);
  return written?.split(":")[0].split("..").map(Number);
}

pageTest("keys work between two points, stay on the cursor, and end a zoom", async (t, open) => {
  const logs = longRuns(t, "x", { run: (step) => 12345.68 + (step - 601_000) / 1e3 });
  const { page } = await open(logs, { fragment: "#zoom=637410..637420:scalar:x" });
  const chart = await findChart(page, "x");
  const plot = chart.card.getByRole("application");

  assert.ok((await chart.labels("x")).every((label) => /^637,4\d\d$/.test(label)));
  await until(async () => {
    await plot.press("-");
    await plot.press("-");
    return rangeIn(page, "zoom") === undefined;
  });

  await page.goto(`${page.url().split("#")[0]}#zoom=600000..604000:scalar:x`);
  await until(async () => (await chart.labels("x")).includes("602k"));
  await chart.hover(601_200);
  await showsText(chart.tooltip, /^step 601,000 /);
  for (let i = 0; i < 8; i++) {
    await plot.press("+");
  }
  await until(() => rangeIn(page, "zoom")[1] - rangeIn(page, "zoom")[0] < 50);
  await showsText(chart.tooltip, /^step 601,000 run 12345\.68$/);
  assert.ok(rangeIn(page, "zoom")[0] < 601_000 && rangeIn(page, "zoom")[1] > 601_000);

  await chart.drag(601_004, 601_010);
  await until(() => rangeIn(page, "zoom")[0] > 601_000);
  await plot.dblclick();
  await settlesTo(() => rangeIn(page, "zoom"), undefined);
});

pageTest("a blow-up flattens no other run, and a y range can be chosen", async (t, open) => {
  const blown = (step) => (step < 3e5 ? falling(step) : Math.min(1 + (step - 3e5) / 1e3, 55));
  const { page } = await open(longRuns(t, "loss", { calm: falling, wild: blown }));
  const chart = await findChart(page, "loss");
  const plot = chart.card.getByRole("application");

  await showsText(chart.card, /Clipped: values reach 55 /);
  assert.ok(Number((await chart.labels("y")).findLast(Number)) < 4);
  assert.ok(await chart.drawnAt(8e5, "above", 1));

  await chart.dragValues(2, 1);
  await until(() => rangeIn(page, "range"));
  const [low, high] = rangeIn(page, "range");
  assert.ok(Math.abs(low - 1) < 0.05 && Math.abs(high - 2) < 0.05 && !rangeIn(page, "zoom"));
  await showsText(chart.card, /Clipped: values reach 0\.5\d* and 55 /);

  await plot.press("Shift+ArrowUp");
  await until(() => rangeIn(page, "range")[0] > 1.2);
  await plot.press("ArrowDown");
  await until(() => rangeIn(page, "range")[1] < 1.7);
  await plot.dblclick();
  await settlesTo(() => rangeIn(page, "range"), undefined);

  await page.goto(`${page.url().split("#")[0]}#xscale=log`);
  await until(async () => /1k .*10k .*100k .*1M$/.test((await chart.labels("x")).join(" ")));
});
