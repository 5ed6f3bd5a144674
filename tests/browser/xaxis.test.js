// The axes of scalar charts: a tag as x, a log x, and one chart's own scale and range.

import assert from "node:assert/strict";
import { range } from "../support/checks.js";
import { scalar } from "../support/events.js";
import { writeLogs } from "../support/logs.js";
import { tempFolder, until } from "../support/server.js";
import { atStep, curve, double, T0 } from "../support/values.js";
import { assertAccessible, findChart, pageTest, PHONE, saved } from "./harness.js";
import { settlesTo, showsText } from "./harness.js";
import { reads } from "./reading.js";

/** A million steps, with a point at every 500th. Its `x` is its tokens in millions. */
function training(tokensPerStep) {
  return range(2001).map((i) => {
    const [step, tokens] = [i * 500, i * 500 * tokensPerStep];
    const counters = [double("tokens", tokens), scalar("epoch", Math.floor(step / 250_000))];
    return atStep(step, scalar("x", tokens / 1e6), scalar("noise", i % 7), ...counters);
  });
}

for (const exported of [false, true]) {
  pageTest(
    `a rising tag is the x axis ${exported ? "in an export" : "when served"}`,
    async (t, open) => {
      const logs = writeLogs(tempFolder(t), {
        "big/train": training(4000),
        "big/validation": range(4).map((i) => atStep(249_750 + i * 250_000, scalar("held", i))),
        small: [...training(1000), curve("by_epoch", [1, 2, 3], { time: T0 + 999_000 })],
        "resumed/tfevents.1": [curve("y", [1, 2, 3, 4]), curve("tokens", [0, 10, 20, 30])],
        "resumed/tfevents.2": ["y", "tokens"].map((tag) =>
          curve(tag, [25, 50], { step: 2, time: T0 + 100 }),
        ),
        without: [curve("x", [1, 2]), curve("alone", [2, 1])],
        reset: [curve("x", [1, 2, 3]), curve("tokens", [5, 9, 2])],
      });

      const { page, url } = await open(logs, { exported });
      const select = page.getByLabel("X axis");
      const chart = await findChart(page, "x");

      await select.focus();
      await until(async () => (await select.locator("option").allInnerTexts()).includes("x"));
      assert.deepEqual((await select.locator("option").allInnerTexts()).slice(3), [
        "epoch",
        "tokens",
        "x",
      ]);

      await select.selectOption("tokens");
      await showsText(
        chart.card,
        /Leaves out 1 run with no tokens, 1 run whose tokens does not rise/,
      );
      await reads(chart, "End", /^tokens [\d,]+ to 4,000,000,000 · mean, range big /);
      await reads(
        await findChart(page, "held"),
        "Home",
        /^tokens ≈ 999,000,000 big .*0 step 249,750$/,
      );

      const byEpoch = await findChart(page, "by_epoch");
      await showsText(byEpoch.card, /tokens counts its steps differently/);
      await showsText((await findChart(page, "alone")).card, /as tokens is not logged/);

      const resumed = await findChart(page, "y");
      await reads(resumed, "End", /^tokens 50 resumed 50 step 3$/);
      await resumed.hover(30);
      await showsText(resumed.tooltip, /^tokens 30 .*resumed 4 step 3 · superseded$/);
      assert.ok((await resumed.labels("y")).includes("restart"));

      await page.goto(`${url}#xtag=tokens&zoom=799900000..800100000:scalar:x`);
      await chart.card.scrollIntoViewIfNeeded();
      await reads(
        chart,
        "End",
        /^tokens 800,000,000 big .*800 step 200,000 small 800 step 800,000$/,
      );
      const { bytes } = await saved(page, await chart.button("Save as CSV"));
      assert.match(
        String(bytes),
        /^small,x,800000,\d+,800$[^]*^small,tokens,800000,\d+,800000000$/m,
      );
      assert.ok(String(bytes).split("\n").length < 30);

      await page.goto(`${url}#xtag=tokens&zoom=1..2:scalar:by_epoch&rank_at=5000`);
      await byEpoch.card.scrollIntoViewIfNeeded();
      const overSteps = await saved(page, await byEpoch.button("Save as CSV"));
      assert.deepEqual(String(overSteps.bytes).match(/^small,\w+,\d+/gm), [
        "small,by_epoch,1",
        "small,by_epoch,2",
      ]);

      await select.selectOption("epoch");
      await page.waitForURL(/rank_at=same/);
      await reads(await findChart(page, "held"), "End", /^epoch 3 big .*3 step 999,750$/);

      await page.goto(`${url}#xtag=noise`);
      await chart.card.scrollIntoViewIfNeeded();
      await showsText(chart.card, /Over steps, as noise does not rise/);
    },
  );
}

pageTest(
  "a log x axis has single points at its left, and a chart has a y axis of its own",
  async (t, open) => {
    const steps = [...range(1000), ...range(999).map((i) => (i + 2) * 1000)];
    const logs = writeLogs(tempFolder(t), {
      run: steps.map((step) => atStep(step, scalar("x", step + 1), scalar("y", step + 1))),
    });
    const { page } = await open(logs, PHONE);

    await page.getByRole("button", { name: "More settings" }).click();
    await page.getByLabel("X scale").selectOption("Logarithmic");
    const { x, width } = await page.getByLabel("Clip").boundingBox();
    assert.ok(x > 0 && x + width < PHONE.viewport.width);
    await assertAccessible(page);
    await page.keyboard.press("Escape");
    const small = await findChart(page, "x");
    await reads(small, "Home", /^step 1 run 2$/);
    await reads(small, "ArrowRight", /^step 2 run 3$/);
    await page.keyboard.press("Escape");

    await (await small.button("Enlarge")).click();
    const dialog = page.getByRole("dialog");
    const large = await findChart(page, "x, enlarged");
    await dialog.getByRole("button", { name: "Log y", exact: true }).click();
    await dialog.getByLabel("Y from").fill("100");
    await dialog.getByLabel("Y to").fill("10");
    await page.keyboard.press("Enter");
    assert.equal(await dialog.getByLabel("Y to").getAttribute("aria-invalid"), "true");

    await dialog.getByLabel("Y to").fill("1e4");
    await page.keyboard.press("Enter");
    await page.waitForURL(/xscale=log&scale=log:scalar:x&range=100\.\.10000:scalar:x/);
    await large.card.getByRole("button", { name: "show all" }).click();
    await settlesTo(() => dialog.getByLabel("Y to").inputValue(), "");

    await dialog.getByLabel("Y from").fill("1k");
    await page.keyboard.press("Enter");
    await page.waitForURL(/range=1000\.\.:scalar:x/);
    await showsText(large.card, /Clipped: values reach 2 /);
    await reads(large, "End", /^step/);
    await page.keyboard.press("Escape");
    await dialog.waitFor({ state: "detached" });
  },
);
