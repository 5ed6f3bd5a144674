// The layers view.

import assert from "node:assert/strict";
import { histogram, scalar } from "../support/events.js";
import { writeLogs } from "../support/logs.js";
import { tempFolder } from "../support/server.js";
import { atStep, curve } from "../support/values.js";
import { assertAccessible, pageTest, PHONE, reloadAt, settlesTo, showsText } from "./harness.js";

const rows = (page) => page.getByRole("region", { name: "Layers" }).getByRole("listitem");
const rowNames = (page) => rows(page).evaluateAll((all) => all.map((row) => row.ariaLabel));

function spread(tag, size) {
  return histogram(tag, { min: -size, max: size, limits: [0, size], counts: [8, 8] });
}

/** A run whose weights all grow, except those of the layer `frozen`. */
function network(layers, frozen) {
  return Array.from({ length: 30 }, (_, i) =>
    atStep(
      i * 10,
      scalar("loss", 1 / (i + 1)),
      ...layers.flatMap((name) => [
        spread(`weights/${name}.weight`, name === frozen ? 1 : 1 + i / 10),
        spread(`gradients/${name}.weight`, 1 / (i + 1)),
      ]),
    ),
  );
}

const LAYERS = ["fc1", "fc2", "fc10"];

for (const [where, exported] of Object.entries({ "a served": false, "an exported": true })) {
  pageTest(`${where} page lists the layers in order, with their findings`, async (t, open) => {
    const logs = writeLogs(tempFolder(t), {
      good: network(["fc1"]),
      stuck: network(LAYERS, "fc2"),
    });
    const { page } = await open(logs, { exported });

    await page.getByRole("button", { name: "Layers" }).press("Enter");
    await settlesTo(() => rowNames(page), LAYERS);
    await showsText(rows(page).nth(1), /frozen .*weights\/fc2\.weight/);
    await settlesTo(() => rows(page).locator(".sketch-line").count(), 6);

    await page.getByRole("button", { name: /^gradients\/fc10/ }).press("Enter");
    await page.getByRole("dialog", { name: "gradients/fc10.weight" }).locator("canvas").waitFor();
    await page.keyboard.press("Escape");

    await page.getByLabel("Layers of").selectOption("good");
    await reloadAt(page, /#tab=layers&layers=good$/);
    await settlesTo(() => rowNames(page), ["fc1"]);
  });
}

pageTest("with no layers there is no tab, and a link to it shows the charts", async (t, open) => {
  const logs = writeLogs(tempFolder(t), { run: curve("loss", [3, 2, 1]) });
  const { page } = await open(logs, { fragment: "#tab=layers" });

  await page.getByRole("figure", { name: "loss" }).waitFor();
  assert.equal(await page.getByRole("button", { name: "Layers" }).count(), 0);
});

pageTest("layers fit a phone, and markup in their names stays text", async (t, open) => {
  const name = `<img id=injected src=x>${"long".repeat(30)}`;
  const logs = writeLogs(tempFolder(t), { run: network([name, "fc2", "fc3"], name) });
  const { page } = await open(logs, { fragment: "#tab=layers", ...PHONE });

  await page.getByRole("listitem", { name }).getByText("frozen", { exact: true }).waitFor();
  assert.equal(await page.locator("#injected").count(), 0);
  assert.ok(await page.evaluate(() => document.body.scrollWidth <= innerWidth));
  await assertAccessible(page);
});

pageTest("of 300 layers, only those near the screen are fetched", async (t, open) => {
  const tags = Array.from({ length: 300 }, (_, i) => spread(`weights/fc${i}.weight`, 1));
  const logs = writeLogs(tempFolder(t), { run: atStep(0, ...tags) });
  const { page, requests } = await open(logs, { fragment: "#tab=layers" });

  await rows(page).first().locator(".sketch-line").waitFor({ state: "attached" });
  assert.equal(await rows(page).count(), 300);
  assert.ok(requests.filter(({ pathname }) => pathname.endsWith("histograms")).length < 40);
});
