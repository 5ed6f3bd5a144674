// The table of runs, and groups of them.

import assert from "node:assert/strict";
import { scalar } from "../support/events.js";
import { writeLogs } from "../support/logs.js";
import { fixture, tempFolder } from "../support/server.js";
import { atStep, curve, hparams } from "../support/values.js";
import {
  assertAccessible,
  findChart,
  pageTest,
  PHONE,
  reloadAt,
  saved,
  settlesTo,
  showsText,
  textOf,
  times,
} from "./harness.js";

const rowNames = (page) =>
  page.locator("tbody .name").evaluateAll((all) => all.map((name) => name.title));

const table = (page) => page.getByRole("group", { name: "Table of runs" });

const CONSTANTS = Object.fromEntries(Array.from({ length: 30 }, (_, i) => [`fixed${i}`, i]));

/** A point every 500 steps, up to `last`. */
function trial(settings, last, lossAt, tokensPerStep = 1) {
  const steps = Array.from({ length: last / 500 + 1 }, (_, i) => 500 * i);
  return [
    atStep(0, hparams({ ...CONSTANTS, ...settings })),
    ...steps.map((step) =>
      atStep(
        step,
        scalar("train/loss", lossAt(step) * settings.lr),
        scalar("val/loss", lossAt(step)),
        scalar("tokens", step * tokensPerStep),
        scalar("loss_scale", 1 / settings.lr),
      ),
    ),
  ];
}

/** `overfit` has the lowest training loss, and the lowest validation loss halfway. */
function writeSweep(t) {
  return writeLogs(tempFolder(t), {
    ".": curve("trials_done", [1, 2]),
    overfit: trial({ lr: 1e-4, seed: 1234567 }, 1e6, (step) => 1 + Math.abs(step - 5e5) / 1e5),
    steady: trial({ lr: 1e-3, seed: 1234568 }, 1e6, (step) => 4 - step / 5e5, 4),
    short: trial({ lr: 1e-2, seed: 1234567 }, 1e5, (step) => 3.5 - step / 1e5),
    broken: atStep(0, hparams({ ...CONSTANTS, lr: 1, seed: 1234567 }), scalar("loss", NaN)),
  });
}

pageTest("a Keras sweep groups by lr, with training and validation apart", async (t, open) => {
  const { page } = await open(fixture("keras-sweep"), { fragment: "#tab=compare&rank=epoch_loss" });
  await showsText(page.getByRole("complementary"), /^Runs 6 of 6/);

  await page.getByLabel("Group by").selectOption("lr");
  await settlesTo(() => rowNames(page), ["lr = 0.01", "lr = 0.3", "lr = 0.001"]);
  await showsText(table(page).locator("tbody tr").first(), /^lr = 0\.01 0\.40\d+ ± \S+ · 2 runs/);

  await page.getByTitle("validation: epoch_loss").click();
  await reloadAt(page, /sort=-/);
  await settlesTo(() => rowNames(page), ["lr = 0.001", "lr = 0.3", "lr = 0.01"]);

  const chart = await findChart(page, "epoch_loss");
  await chart.hover(5);
  await settlesTo(async () => (await textOf(chart.tooltip)).match(/· 2 runs/g)?.length, 6);
});

for (const exported of [false, true]) {
  const where = exported ? "an export" : "the page";

  pageTest(`${where} ranks at the best step, the last, or the same x`, async (t, open) => {
    const { page, url } = await open(writeSweep(t), {
      exported,
      fragment: "#tab=compare&filter=lr>0",
    });
    const ranked = () => table(page).locator("td:nth-child(2)").allTextContents();

    await settlesTo(ranked, ["1 step 500,000", "2 step 1,000,000", "2.5 step 100,000", "–"]);
    assert.deepEqual(await rowNames(page), ["overfit", "steady", "short", "broken"]);
    assert.match(
      await textOf(table(page)),
      /^name val\/loss min train\/loss min lr seed step .*1234568 .*broken diverged/,
    );

    await page.getByRole("button", { name: "Last", exact: true }).click();
    await settlesTo(() => rowNames(page), ["steady", "short", "overfit", "broken"]);

    await page.getByRole("button", { name: "Same step" }).click();
    await settlesTo(ranked, ["2.5 step 100,000", "3.8 step 100,000", "5 step 100,000", "–"]);

    const short = "not reached ends at step 100,000";
    await page.getByRole("textbox", { name: "At step" }).fill("500200");
    await page.keyboard.press("Enter");
    await settlesTo(ranked, ["1 step 500,000", "3 step 500,000", "–", short]);

    await page.waitForURL(/rank_at=500200/);
    await page.goto(`${url}#tab=compare&filter=lr>0&xtag=tokens&rank_at=400000`);
    await settlesTo(ranked, ["2 step 400,000", "3.8 step 100,000", "–", short]);

    await page.getByRole("button", { name: "Show 30 constant hyperparameters" }).click();
    await showsText(table(page), /^name .* lr seed fixed0 .* fixed9 step /);

    await page.goto(`${url}#tab=compare&group=hparam:seed&diff=seed = 1234567&diff=seed = 1234568`);
    await showsText(table(page), /seed = 1234567 2 of 3 diverged/);
    await showsText(page.locator(".diff tbody"), /^lr 1e-4, 0\.01, 1 0\.001 seed /);
  });
}

pageTest("an export has a diff, scatters that lead to runs, and made charts", async (t, open) => {
  const options = { ...PHONE, exported: true, fragment: "#tab=compare&colour=ff00aa:short" };
  const { page, url } = await open(writeSweep(t), options);
  const diff = page.getByRole("region", { name: "Diff" });

  await settlesTo(async () => (await rowNames(page))[0], "overfit");
  await page.getByRole("button", { name: "Diff two runs" }).tap();
  await showsText(diff, /2 of 32 hyperparameters differ/);
  await diff.getByLabel("Second run").selectOption("short");
  await showsText(diff.locator("tbody"), /^lr 1e-4 0\.01 val\/loss min 1 /);

  const scatter = page.getByRole("figure", { name: "Against lr" });
  await scatter.getByRole("application").focus();
  await scatter.getByText("log scale on x").waitFor();
  await page.keyboard.press("End");
  await showsText(scatter.locator("p"), /^broken at 1 diverged$/);
  await assertAccessible(page);

  await scatter.getByRole("button", { name: "Save" }).tap();
  const { bytes } = await saved(page, scatter.getByRole("button", { name: "Save as SVG" }));
  assert.match(String(bytes), /#ff00aa.*>val\/loss \(min\)<.*>lr \(log scale\)</s);

  await scatter.getByRole("application").press("ArrowLeft");
  await showsText(scatter.locator("p"), /^short at 0\.01 2\.5$/);
  await scatter.locator("circle").tap({ force: true });
  await showsText(page.getByRole("complementary"), /^Runs 1 of 5/);
  assert.ok(await page.getByRole("checkbox", { name: "short" }).isChecked());

  await page.goto(`${url}#run=short&colour=ff00aa:short&chart=scalar:val/loss%0Aloss_scale`);
  const made = await findChart(page, "val/loss, loss_scale");
  await settlesTo(() => made.drawnAt(50_000, 3), true);
  await made.hover(50_000);
  await showsText(made.tooltip, /loss_scale 100 .*val\/loss 3$/);
});

pageTest("add_hparams folders fold into their runs, which a filter finds", async (t, open) => {
  const fragment = "#tab=compare&sort=last:loss/train";
  const { page, server } = await open(fixture("torch-sweep"), { fragment, colorScheme: "dark" });
  const filter = page.getByRole("searchbox", { name: "Filter runs" });
  await showsText(page.getByRole("complementary"), /^Runs 9 of 9/);

  await filter.fill("lr = 3");
  await page.getByText("The values of lr are 0.01, 0.1, 1.").waitFor();
  await filter.fill("lr > 0.05 seed=2");
  await settlesTo(() => rowNames(page), ["lr1.0_seed2", "lr0.1_seed2"]);
  await showsText(page.getByRole("complementary"), /^Runs 2 of 9/);

  const [{ last }] = (await server.json("api/series?run=lr1.0_seed2&tag=loss/train")).series;
  assert.equal(await table(page).locator("td").nth(1).getAttribute("title"), String(last));
  await assertAccessible(page);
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

pageTest("a scatter names a log axis and counts the runs that it leaves out", async (t, open) => {
  const runs = [1, 2, 3, 4, 5].map((n) => [
    `r${n}`,
    [atStep(0, hparams({ n }), scalar("size", 12345.68)), curve("loss", times(n, 10 ** n))],
  ]);
  const logs = writeLogs(tempFolder(t), Object.fromEntries(runs));
  const { page } = await open(logs, { fragment: "#tab=compare&rank_at=1" });

  await showsText(
    page.getByRole("region", { name: "Hyperparameters" }),
    /Leaves out 1 run with no such value n log scale on y/,
  );
  await page.getByRole("button", { name: "Charts", exact: true }).click();
  await showsText(page.locator(".values"), /^r1 12345\.68 /);
});
