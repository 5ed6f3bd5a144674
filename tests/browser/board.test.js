// Finding, pinning, combining, enlarging and saving charts.

import assert from "node:assert/strict";
import { writeLogs } from "../support/logs.js";
import { fixture, tempFolder } from "../support/server.js";
import { curve, T0 } from "../support/values.js";
import { assertAccessible, findChart, pageTest, PHONE, reloadAt } from "./harness.js";
import { saved, scalarLog, settlesTo, showsText, textOf } from "./harness.js";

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
  const { height } = await large.card.boundingBox();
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
});

pageTest("the keyboard puts any tags on one chart, which stays on the board", async (t, open) => {
  const { page } = await open(fixture("torch-healthy"), {
    fragment: "#zoom=10..50:scalar:loss/val&range=0..9:scalar:loss/val",
  });
  const dialog = page.getByRole("dialog");
  const made = page.getByRole("region", { name: "Your charts" });

  // The link's chart is in a group that would start folded.
  await (await (await findChart(page, "loss/val")).button("Enlarge")).click();
  await dialog.getByRole("button", { name: "Reset zoom" }).click();
  await page.waitForURL(({ hash }) => !/zoom|range/.test(hash));

  await dialog.getByRole("button", { name: "Add a tag" }).press("Enter");
  await page.keyboard.press("Escape");
  await page.keyboard.press("Enter");
  await page.keyboard.type("accuracy/");
  await page.keyboard.press("Enter");
  await page.keyboard.press("Enter");
  await assertAccessible(page);
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await showsText(dialog.locator(".key"), /^loss\/val accuracy\/val loss\/train/);

  await dialog.getByRole("button", { name: "Remove loss/val" }).press("Enter");
  await page.keyboard.press("Escape");
  await reloadAt(page, ({ hash }) => hash === "#chart=scalar:accuracy/val%0Aloss/train");

  const chart = await findChart(page, "accuracy/val, loss/train");
  await chart.hover(50);
  await showsText(chart.tooltip, /accuracy\/val.*loss\/train|loss\/train.*accuracy\/val/);
  await (await chart.button("Remove this chart")).click();
  await made.waitFor({ state: "detached" });
});

pageTest("on a phone, a chart of 24 runs has room, and a tap adds a tag", async (t, open) => {
  const name = (i) => `experiments/a_long_name_that_all_share_seed${i}_and_more_of_it`;
  const runs = Array.from({ length: 24 }, (_, i) => [
    name(i),
    [curve("x", [i, 1]), curve("y", [2, i])],
  ]);
  const logs = writeLogs(tempFolder(t), Object.fromEntries(runs));
  const { page } = await open(logs, { ...PHONE, fragment: "#open=scalar:x" });

  await page.getByRole("button", { name: "Add a tag" }).tap();
  await page.getByRole("button", { name: "y", exact: true }).tap();
  const { card } = await findChart(page, "x, y, enlarged");
  const legend = page.getByRole("list", { name: "Legend" }).getByRole("listitem");

  assert.ok((await card.locator("canvas").boundingBox()).height > 300);
  assert.equal(await legend.count(), 24);
  assert.match(await textOf(legend.last()), /^\W*seed23\W*$/);
});

pageTest("a run's thousands of tags are listed when they are wanted", async (t, open) => {
  const logs = tempFolder(t);
  const tags = [...Array.from({ length: 2100 }, (_, i) => `a/${1000 + i}`), "loss"];
  scalarLog(logs)(Object.fromEntries(tags.map((tag) => [tag, [2, 1]])));
  const { page } = await open(logs, { fragment: "#open=scalar:a/3099" });

  await findChart(page, "a/3099, enlarged");
  await page.keyboard.press("Escape");
  await showsText(page.locator(".unlisted"), /^101 more series/);
  assert.equal(await page.locator("figure").first().getAttribute("aria-label"), "loss");
  assert.equal(await textOf(page.locator(".more")), "Show more (1,399 left)");

  await page.locator("#tag-search").fill("a/3099");
  await settlesTo(() => namesIn(page), ["a/3099"]);
});
