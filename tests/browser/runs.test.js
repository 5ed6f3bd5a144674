// Choosing the runs to draw.

import assert from "node:assert/strict";
import { join } from "node:path";
import { tempFolder, until } from "../support/server.js";
import { findChart, pageTest, reloadAt, scalarLog, settlesTo, showsText } from "./harness.js";

pageTest("runs overlay, and keep their colours as others come and go", async (t, open) => {
  const logs = tempFolder(t);
  scalarLog(join(logs, "b"))({ loss: [1, 1, 1] });
  scalarLog(join(logs, "c"))({ loss: [2, 2, 2] });
  const { page } = await open(logs);
  const chart = await findChart(page, "loss");

  scalarLog(join(logs, "a"))({ loss: [3, 3, 3] });
  await until(() => chart.drawnAt(1, 3, 2));
  assert.ok(await chart.drawnAt(1, 1, 0));
  assert.ok(await chart.drawnAt(1, 2, 1));

  await chart.hover(1);
  await showsText(chart.tooltip, /^step 1 a 3 c 2 b 1$/);

  await page.getByRole("checkbox", { name: "b", exact: true }).uncheck();
  await settlesTo(() => chart.ink(0), []);

  await reloadAt(page, /run=/);
  await until(() => chart.drawnAt(1, 2, 1));
  assert.ok(await chart.drawnAt(1, 3, 2));
  assert.deepEqual(await chart.ink(0), []);
});

pageTest("of 600 runs a few are drawn, and any can be found", async (t, open) => {
  const logs = tempFolder(t);
  for (let i = 0; i < 600; i++) {
    scalarLog(join(logs, `trial${i}`))({ loss: [i, i === 123 ? NaN : i] });
  }
  const { page } = await open(logs);
  const boxes = page.getByRole("checkbox");

  await showsText(page.getByRole("complementary"), /^Runs 8 of 600/);
  assert.ok(await page.getByRole("checkbox", { name: "trial123" }).isChecked());
  assert.ok((await boxes.count()) < 40);

  await page.getByRole("searchbox", { name: "Filter runs" }).fill("TRIAL42");
  await settlesTo(() => boxes.count(), 11);
  await page.getByRole("button", { name: "Only trial420" }).click();

  const chart = await findChart(page, "loss");
  await chart.hover(1);
  await showsText(chart.tooltip, /^step 1 trial420 420$/);
});
