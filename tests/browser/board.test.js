// Finding, pinning, enlarging and saving charts.

import assert from "node:assert/strict";
import { writeLogs } from "../support/logs.js";
import { fixture, tempFolder } from "../support/server.js";
import { curve, T0 } from "../support/values.js";
import { findChart, pageTest, reloadAt, saved, settlesTo, showsText } from "./harness.js";

const namesIn = (locator) =>
  locator.getByRole("figure").evaluateAll((all) => all.map((figure) => figure.ariaLabel));

pageTest("a pinned chart stays on top through a search and a reload", async (t, open) => {
  const { page } = await open(fixture("torch-diverges"));
  const search = page.getByRole("searchbox", { name: "Search tags" });

  await (await (await findChart(page, "lr")).button("Pin")).click();
  await search.fill("norm/fc[12]");
  await settlesTo(() => namesIn(page), ["lr", "grad_norm/fc1", "grad_norm/fc2"]);

  await reloadAt(page, /search=/);
  await settlesTo(() => namesIn(page), ["lr", "grad_norm/fc1", "grad_norm/fc2"]);

  await search.fill("no such tag");
  await (await (await findChart(page, "lr")).button("Pin")).click();
  await showsText(page.getByRole("main"), /No tag of these runs matches the search/);
});

pageTest("the cursor of one chart shows on the others", async (t, open) => {
  const { page } = await open(fixture("torch-diverges"));
  const [one, other] = [
    await findChart(page, "grad_norm/fc1"),
    await findChart(page, "loss/train"),
  ];
  const crosshair = one.card.locator(".plot-crosshair");
  const left = async () => (await crosshair.boundingBox()).x;

  await other.hover(10);
  const early = await left();
  await other.hover(60);
  await settlesTo(async () => (await left()) > early + 100, true);
  assert.equal(await one.tooltip.count(), 0);

  await page.mouse.move(0, 0);
  await crosshair.waitFor({ state: "detached" });
});

pageTest("a chart is enlarged, and saved with its names kept as text", async (t, open) => {
  const tag = "../=x";
  const logs = writeLogs(tempFolder(t), { "=run": curve(tag, [1, NaN, 0.1]) });
  const { page } = await open(logs);
  const small = await findChart(page, tag);
  await (await small.button("Enlarge")).click();

  const large = await findChart(page, `${tag}, enlarged`);
  const { width, height } = await large.card.boundingBox();
  assert.ok(height > 2 * (await small.card.boundingBox()).height);

  const csv = await saved(page, await large.button("Save as CSV"));
  assert.equal(csv.name, "x.csv");
  assert.deepEqual(String(csv.bytes).trim().split(/\r?\n/), [
    "run,tag,step,time,value",
    ...["1", "NaN", "0.1"].map((value, step) => `'=run,${tag},${step},${T0 + step},${value}`),
  ]);

  const png = await saved(page, await large.button("Save as PNG"));
  assert.equal(png.name, "x.png");
  assert.equal(png.bytes.toString("latin1", 1, 4), "PNG");
  assert.ok(Math.abs(png.bytes.readUInt32BE(16) - width) < 20);
});
