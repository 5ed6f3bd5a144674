// Choosing the runs to draw.

import assert from "node:assert/strict";
import { join } from "node:path";
import { writeLogs } from "../support/logs.js";
import { tempFolder, until } from "../support/server.js";
import { atSteps, trainerArgs } from "../support/training.js";
import { T0 } from "../support/values.js";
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

  await page.getByLabel("Colour of a").fill("#ff00aa");
  await page.getByRole("button", { name: "Only a" }).click();
  await settlesTo(() => chart.ink(1), []);
  await page.waitForURL(/run=&run=&run=a&colour=ff00aa:a/);
  await until(() => chart.drawnAt(1, 3, 2));

  const colour = (box) => getComputedStyle(box).backgroundColor;
  assert.equal(await page.getByRole("checkbox").first().evaluate(colour), "rgb(255, 0, 170)");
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

  await page.getByRole("button", { name: "Skip the list" }).press("Enter");
  assert.equal(await page.locator(":focus").innerText(), "Charts");

  await page.getByRole("searchbox", { name: "Filter runs" }).fill("TRIAL42");
  await settlesTo(() => boxes.count(), 11);
  await page.getByRole("button", { name: "Only trial420" }).click();

  const chart = await findChart(page, "loss");
  await chart.hover(1);
  await showsText(chart.tooltip, /^step 1 trial420 420$/);

  await page.getByRole("checkbox", { name: "trial429" }).check();
  await page.getByRole("searchbox", { name: "Filter runs" }).fill("");
  const listed = () => page.getByRole("complementary").locator(".name").allTextContents();
  await settlesTo(async () => (await listed()).slice(0, 3), ["trial420", "trial429", "trial0"]);
});

pageTest("a run whose tags cannot be listed is not drawn as the one before it", async (t, open) => {
  const logs = tempFolder(t);
  scalarLog(join(logs, "a"))({ loss: [1, 1] });
  scalarLog(join(logs, "b"))({ loss: [2, 2] });
  const { page, url } = await open(logs, { fragment: "#run=a", expectedErrors: /500/ });
  const chart = await findChart(page, "loss");

  await page.route(/api\/tags/, (route) => route.fulfill({ status: 500, body: "{}" }));
  await page.goto(`${url}#run=b`);
  await page.getByRole("alert").getByText("tags could not be listed").waitFor();
  assert.equal(await chart.card.count(), 0);

  await page.goto(`${url}#run=a&run=b`);
  await (await findChart(page, "loss")).hover(1);
  await showsText(chart.tooltip, /^step 1 a 1$/);
});

pageTest("Hugging Face runs are named by what differs, and a resume goes on", async (t, open) => {
  const start = (lr, hour, steps, values) => [
    `bert-base-uncased-lr${lr}-finetuned/runs/Mar14_${hour}-00-00_node17`,
    [
      trainerArgs({ output_dir: lr, logging_steps: 10 }, T0 + 3600 * hour),
      atSteps("train/loss", steps, values, T0 + 3600 * hour),
    ],
  ];
  const starts = [
    start("1e-5", 10, [10, 20, 30], [4, 4, 4]),
    start("1e-5", 11, [40, 50, 60], [3, 3, 3]),
    start("3e-5", 12, [10, 20, 30], [2, 2, 2]),
    start("5e-5", 13, [10, 20, 30], [1, 1, 1]),
  ];
  const { page } = await open(writeLogs(tempFolder(t), Object.fromEntries(starts)));
  const listed = () => page.getByRole("complementary").locator(".name").allTextContents();
  await settlesTo(listed, ["…lr1e-5", "…lr3e-5", "…lr5e-5"]);

  const chart = await findChart(page, "train/loss");
  await until(() => chart.drawnAt(20, 4, 0));
  assert.ok(await chart.drawnAt(50, 3, 0));
});
