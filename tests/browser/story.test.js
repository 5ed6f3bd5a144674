// The story that the page tells of a trial: notes, evidence, advice and progress.

import assert from "node:assert/strict";
import { join } from "node:path";
import { scalar, summaryRecord } from "../support/events.js";
import { writeLogs } from "../support/logs.js";
import { tempFolder } from "../support/server.js";
import { curve, T0 } from "../support/values.js";
import { assertAccessible, pageTest, PHONE, scalarLog, settlesTo, showsText } from "./harness.js";

const verdict = (page) => page.getByRole("region", { name: "Verdict" });
const steps = (length, valueAt) => Array.from({ length }, (_, step) => valueAt(step));
const falling = (step) => 0.3 + 2 * Math.exp(-step / 40) + 0.01 * Math.sin(step * step);

/** The learning rate jumps at step 198, and the loss follows at step 200. */
const BLOWUP = {
  loss: steps(400, (step) => (step < 200 ? falling(step) : 50 + falling(step))),
  learning_rate: steps(400, (step) => (step < 198 ? 0.01 : 3)),
};

/** As Keras writes it: one trial in two runs. */
const overfit = (folder) => ({
  [`${folder}/train`]: curve(
    "epoch_loss",
    steps(60, (step) => falling(step * 3)),
  ),
  [`${folder}/validation`]: curve(
    "epoch_loss",
    steps(60, (step) => falling(step * 6) + Math.max(step - 20, 0) / 30),
  ),
});

for (const [where, exported] of Object.entries({ "a served": false, "an exported": true })) {
  pageTest(`${where} blow-up has evidence and advice, and leads to the charts`, async (t, open) => {
    const logs = tempFolder(t);
    scalarLog(join(logs, "run"))(BLOWUP);
    const { page } = await open(logs, { exported });
    const tooltip = page.getByRole("dialog").getByRole("tooltip");

    await showsText(verdict(page), /^The run diverged .* blowup At step 200 loss /);
    await verdict(page).locator(".story-advice").waitFor();
    await settlesTo(() => verdict(page).locator(".sketch-line").count(), 2);

    await verdict(page)
      .getByRole("button", { name: /^blowup/ })
      .press("Enter");
    await showsText(tooltip, /^step 200 run 50\.3/);
    await page.keyboard.press("Escape");

    await page.getByRole("group", { name: "Evidence" }).getByRole("button").click();
    await showsText(tooltip, /^step 198 run 3$/);
  });
}

pageTest("a trial of two runs has one story, and its note is no green tick", async (t, open) => {
  const { page } = await open(writeLogs(tempFolder(t), overfit("fit")), {
    colorScheme: "dark",
    ...PHONE,
  });

  await showsText(verdict(page), /^The run is worth a look fit .* overfit At step \d+ epoch_loss/);
  await showsText(page.getByRole("complementary"), / fit overfit/);
  await verdict(page).locator(".sketch-line").first().waitFor();

  assert.equal(await page.getByRole("article").count(), 1);
  assert.equal(await page.locator(".state-icon.ok").count(), 0);
  assert.ok(await page.evaluate(() => document.body.scrollWidth <= innerWidth));
  await assertAccessible(page);
});

pageTest(
  "a second report is brief until it is opened, as a link to its run does",
  async (t, open) => {
    const logs = writeLogs(tempFolder(t), { ...overfit("a"), ...overfit("b") });
    const { page } = await open(logs, { fragment: "#report=b/validation" });
    const advice = () => page.locator(".story-advice").count();

    await showsText(verdict(page), /^2 of 2 trials are worth a look/);
    await settlesTo(advice, 2);
    await page.getByRole("button", { name: "details" }).click();
    await settlesTo(advice, 1);
  },
);

pageTest("a slowdown's picture is the time per step", async (t, open) => {
  const time = (step) => T0 + step + 3 * Math.max(step - 200, 0);
  const run = steps(400, (step) =>
    summaryRecord(step, [scalar("loss", falling(step))], time(step)),
  );
  const { page } = await open(writeLogs(tempFolder(t), { run }), { exported: true });

  await showsText(verdict(page), /slowdown At step/);
  await page.locator("[data-caption='seconds per step']").waitFor();
  assert.match(
    await page.locator(".sketch-line").first().getAttribute("d"),
    /^M\S+ 75\.0L.* 0\.0h0$/,
  );
});

pageTest("an active run says how far it has come, and how long it has left", async (t, open) => {
  const start = Date.now() / 1000 - 100;
  const run = steps(101, (step) =>
    summaryRecord(step, [scalar("loss", falling(step))], start + step),
  );
  const { page } = await open(writeLogs(tempFolder(t), { run }), {
    args: ["--total-steps", "1000"],
  });

  await showsText(verdict(page), /^No problems found step 100 of 1k · 1 steps\/s · 1[56]m left/);
  await showsText(page.getByRole("complementary"), /run ok step 100 of 1k · 1[56]m left/);
});

pageTest("points in one run bring a note to another run of its trial", async (t, open) => {
  const { "fit/train": train, "fit/validation": validation } = overfit("fit");
  const logs = writeLogs(tempFolder(t), {
    "fit/train": curve("epoch_loss", [2.3], { step: -1 }),
    "fit/validation": validation,
  });
  const { page, requests } = await open(logs);
  await showsText(verdict(page), /^No problems found/);

  writeLogs(logs, { "fit/train": train });
  await showsText(verdict(page), /overfit .* in validation/);

  const asked = requests.filter(({ pathname }) => pathname.endsWith("health"));
  assert.ok(asked.some(({ searchParams }) => searchParams.has("run", "fit/validation")));
});
