// What heat maps draw, and what they say about bad steps.

import assert from "node:assert/strict";
import { eventFile } from "../support/events.js";
import { fixture, tempFolder, until } from "../support/server.js";
import { curve, floats } from "../support/values.js";
import { assertAccessible, findChart, pageTest, saved, showsText } from "./harness.js";

/** Logs a tensor `w` whose values at each of ten steps run from the step to the next, then `last`. */
function climbingTensor(t, ...last) {
  const logs = tempFolder(t);
  const climb = (_, step) => Array.from({ length: 200 }, (__, i) => step + i / 200);
  eventFile(logs).append(
    curve("w", [...Array.from({ length: 10 }, climb), ...last], { as: floats }),
  );
  return logs;
}

pageTest("a heat map follows the values, and no bad step sets its scale", async (t, open) => {
  const { page } = await open(climbingTensor(t, [1e30, NaN, NaN, Infinity]));
  const chart = await findChart(page, "w in .");

  assert.ok(await chart.drawnAt(1, 1.5));
  assert.ok(await chart.drawnAt(8, 8.5));
  assert.ok(!(await chart.drawnAt(1, 8.5)));
  assert.ok((await chart.labels("y")).includes("bad"));

  await chart.hover(10);
  await showsText(chart.tooltip, /^step 10 2 NaN, 1 \+Inf of 4 values 1e30 1e30$/);
  await chart.hover(3);
  await showsText(chart.tooltip, /^step 3 200 values 3 3\.995$/);
  assert.equal((await chart.tooltip.locator("path").getAttribute("d")).split("M").length - 1, 36);
  await showsText(chart.card, /^w tensor /);
});

pageTest("one NaN hides no other value, and a failed request shows no old one", async (t, open) => {
  const spoilt = (step) => [NaN, ...Array.from({ length: 199 }, (_, i) => step + i / 200)];
  const { page } = await open(climbingTensor(t, ...[10, 11, 12, 13, 14].map(spoilt)), {
    fragment: "#zoom=12..14:tensor:w",
    expectedErrors: /500/,
  });
  const chart = await findChart(page, "w in .");
  const plot = chart.card.getByRole("application");

  await showsText(chart.card, /First at step 10: 1 NaN of 200 values \(\+4 steps\)/);
  assert.ok(await chart.drawnAt(13, 13.5));
  await plot.press("Home");
  await showsText(chart.tooltip, /^step 12 1 NaN of 200 values 12 12\.99$/);

  await page.goto(page.url().replace("12..14", "12.2..12.8"));
  await until(
    async () =>
      (await plot.getAttribute("aria-busy")) !== "true" &&
      !(await chart.labels("y")).includes("15"),
  );
  assert.doesNotMatch(await plot.innerText(), /No points/, "the columns beside it reach into it");
  await plot.press("-");
  await until(() => chart.drawnAt(13, 13.5));
  await plot.press("Home");
  await showsText(chart.tooltip, /^step 1[12] .* 1[12]\.99$/);

  const fail = (route) => route.fulfill({ status: 500, json: { error: "broken" } });
  await page.route(/api\/histograms/, fail);
  await plot.press("ArrowRight");
  await showsText(chart.tooltip, /^step 1[23] 1 NaN of 200 values Could not load this step\./);
  await plot.press("0");
  await showsText(chart.card, /Could not load this chart/);
  assert.equal(await plot.count(), 0);
});

pageTest("bad steps have a count only if their writer left one", async (t, open) => {
  const { page } = await open(fixture("nan-histograms"));

  const torch = await findChart(page, "h in torch");
  await showsText(torch.card, /7 of 1,000 values non-finite/);

  const tensorflow = await findChart(page, "h in tf2");
  await showsText(tensorflow.card, /count not recorded/);
  assert.ok((await tensorflow.ink(2)).length > 1000, "the finite steps are still drawn");
});

pageTest("an exploded step is clipped, in a heat map and in quantile bands", async (t, open) => {
  const { page } = await open(climbingTensor(t, [0, 1e18]));
  const chart = await findChart(page, "w in .");

  await showsText(chart.card, /Clipped: values reach 1e18/);
  assert.ok(await chart.drawnAt(10, "above"));
  assert.ok((await chart.drawnAt(4, 4.5)) && !(await chart.drawnAt(4, 8)));
  const shaded = (await chart.ink()).length;

  await page.getByRole("button", { name: "Quantiles" }).click();
  await until(async () => (await chart.ink()).length !== shaded);
  assert.ok(await chart.drawnAt(4.5, 5), "the median runs between the steps");
  assert.ok(!(await chart.drawnAt(4, 8)));
  await assertAccessible(page);

  const { bytes } = await saved(page, await chart.button("Save as CSV"));
  const rows = String(bytes)
    .trim()
    .split("\n")
    .slice(1)
    .map((line) => line.split(","));
  assert.equal(
    rows.reduce((total, row) => total + Number(row[6]), 0),
    2002,
  );
});

pageTest("a series that cannot be drawn is listed, with what it is", async (t, open) => {
  const { page } = await open(fixture("tf2-raw-tensors"));

  await page.getByText(/series that cannot be drawn/).click();
  await page.getByText("resource: a resource handle").waitFor();
  assert.ok(await page.getByText(/^variant: /).isVisible());
});
