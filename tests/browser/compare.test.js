// The table of runs, and groups of them.

import assert from "node:assert/strict";
import { writeLogs } from "../support/logs.js";
import { fixture, tempFolder } from "../support/server.js";
import { curve } from "../support/values.js";
import {
  assertAccessible,
  findChart,
  pageTest,
  reloadAt,
  saved,
  settlesTo,
  showsText,
} from "./harness.js";

const rowNames = (page) =>
  page.locator("tbody .name").evaluateAll((all) => all.map((name) => name.title));

pageTest("three clicks show that lr 1.0 has the best mean", async (t, open) => {
  const { page } = await open(fixture("torch-sweep"));
  const byLoss = page.getByRole("button", { name: "last hparam/val_loss" });

  await page.getByRole("button", { name: "Compare" }).click();
  await page.getByLabel("Group by").selectOption("lr");
  await byLoss.click();
  await settlesTo(() => rowNames(page), ["lr = 1", "lr = 0.1", "lr = 0.01"]);
  assert.ok((await page.locator("tbody tr").first().locator("mark").count()) > 0);

  await byLoss.click();
  await reloadAt(page, /sort=-/);
  await settlesTo(() => rowNames(page), ["lr = 0.01", "lr = 0.1", "lr = 1"]);

  const chart = await findChart(page, "loss/val");
  await chart.hover(60);
  await showsText(chart.tooltip, /lr = 0\.01 \S+ ± \S+ · 3 runs lr = 0\.1 .* lr = 1 /);

  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    await page.locator(`[data-theme=${colorScheme}]`).waitFor();
    await assertAccessible(page);
  }
});

pageTest("add_hparams folders fold into their runs, which a filter finds", async (t, open) => {
  const { page, server } = await open(fixture("torch-sweep"), { fragment: "#tab=compare" });
  await showsText(page.getByRole("complementary"), /^Runs 9 of 9/);

  await page.getByRole("searchbox", { name: "Filter runs" }).fill("lr>0.05 seed=2");
  await settlesTo(() => rowNames(page), ["lr0.1_seed2", "lr1.0_seed2"]);
  await showsText(page.getByRole("complementary"), /^Runs 2 of 9/);

  const [{ last, min, max }] = (await server.json("api/series?run=lr0.1_seed2&tag=loss/train"))
    .series;
  const cells = page.locator("tbody tr").first().locator("td");
  const exact = () => cells.evaluateAll((all) => all.slice(0, 6).map((cell) => Number(cell.title)));
  await settlesTo(exact, [99, 0.1, 2, last, min, max]);
});

pageTest("600 runs group by a pattern, and every one of them counts", async (t, open) => {
  const tag = "x[\\*]";
  const runs = Array.from({ length: 300 }, (_, i) => [
    [`low_seed${i}`, curve(tag, [i % 2, i % 2])],
    [`high_seed${i}`, curve(i < 10 ? tag : "other", [5, 5])],
  ]);
  const { page, requests } = await open(writeLogs(tempFolder(t), Object.fromEntries(runs.flat())));
  const pattern = page.getByRole("searchbox", { name: "Name pattern" });

  await page.getByLabel("Group by").selectOption("Name pattern");
  await pattern.fill("(.+");
  await page.getByText("Type a regular expression").waitFor();
  await pattern.fill("(.+)_seed");
  await showsText(page.getByRole("complementary"), /^Groups 2 of 2/);

  const chart = await findChart(page, tag);
  await settlesTo(() => chart.drawnAt(1, 0.5, 1), true);
  await chart.hover(1);
  await showsText(chart.tooltip, /high 5 ± 0 · 10 runs low 0\.5 ± 0\.5 · 300 runs$/);
  assert.ok(requests.every((url) => url.href.length < 8000));

  const { bytes } = await saved(page, await chart.button("Save as CSV"));
  assert.equal(String(bytes).trim().split("\n").length, 1 + 310 * 2);
});
