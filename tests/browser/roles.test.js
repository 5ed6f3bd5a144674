// The page takes what a tag means from the server, and guesses nothing from its name.

import assert from "node:assert/strict";
import { join } from "node:path";
import { tempFolder } from "../support/server.js";
import { pageTest, scalarLog, settlesTo } from "./harness.js";

for (const [where, exported] of Object.entries({ "a served": false, "an exported": true })) {
  pageTest(`${where} page puts the loss first, and marks what is best`, async (t, open) => {
    const logs = tempFolder(t);
    scalarLog(join(logs, "a"))({ loss_scale: [1], nll: [2], val_acc1: [3] });
    scalarLog(join(logs, "b"))({ loss_scale: [4], nll: [5], val_acc1: [6] });
    const { page } = await open(logs, { exported, fragment: "#tab=compare" });
    const labels = (figures) => figures.map((figure) => figure.getAttribute("aria-label"));
    const order = ["nll", "val_acc1", "loss_scale"];

    await settlesTo(() => page.locator("mark").allInnerTexts(), ["2", "2", "6", "6"]);
    assert.deepEqual(await page.locator("th[scope=colgroup]").allInnerTexts(), order);

    await page.getByRole("button", { name: "Charts" }).click();
    await settlesTo(() => page.getByRole("figure").evaluateAll(labels), order);
  });
}
