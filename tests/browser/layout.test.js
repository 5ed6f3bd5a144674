// The page on a phone, in the dark, and on the logs of every real writer.

import assert from "node:assert/strict";
import { fixture, until } from "../support/server.js";
import { findChart, pageTest, settlesTo } from "./harness.js";

const PHONE = { viewport: { width: 390, height: 800 }, hasTouch: true, isMobile: true };

pageTest("a phone gets a page of its own width, and reads a chart by a tap", async (t, open) => {
  const { page } = await open(fixture(), PHONE);
  const chart = await findChart(page, "loss/train");

  await chart.card.tap();
  const { x, width } = await chart.tooltip.boundingBox();

  assert.ok(x >= 0 && x + width <= 390);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
});

pageTest(
  "a finger zooms by dragging, and the chart follows a turn of the phone",
  async (t, open) => {
    const { page } = await open(fixture("torch-diverges"), PHONE);
    const chart = await findChart(page, "loss/train");
    const { y, height } = await chart.card.boundingBox();

    const session = await page.context().newCDPSession(page);
    const touch = (type, ...xs) =>
      session.send("Input.dispatchTouchEvent", {
        type,
        touchPoints: xs.map((x) => ({ x, y: y + height / 2 })),
      });
    await touch("touchStart", 150);
    await touch("touchMove", 200);
    await touch("touchMove", 250);
    await touch("touchEnd");
    await until(async () => !(await chart.labels("x")).includes("0"));

    await page.setViewportSize({ width: 700, height: 390 });
    await chart.card.scrollIntoViewIfNeeded();
    await until(async () => (await chart.ink()).some(({ x }) => x > 600));
  },
);

pageTest("charts follow the system into the dark theme", async (t, open) => {
  const { page } = await open(fixture("torch-diverges"), { colorScheme: "light" });
  const chart = await findChart(page, "loss/train");
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();

  await page.emulateMedia({ colorScheme: "dark" });
  await until(async () => (await background()) !== light);
  await until(async () => (await chart.ink()).length > 100);
});

pageTest(
  "every chart of a Keras run is drawn, losses first, from its own server",
  async (t, open) => {
    const { page, server, requests } = await open(fixture("keras-diverges"));
    const figures = page.getByRole("figure");
    await figures.first().waitFor();
    const names = await figures.evaluateAll((all) => all.map((figure) => figure.ariaLabel));

    assert.match(names[0], /loss/);
    for (const name of names) {
      const chart = await findChart(page, name);
      assert.ok((await chart.ink(0)).length + (await chart.ink(1)).length > 0, name);
    }
    assert.ok(requests.every((url) => url.href.startsWith(server.url)));

    await page.getByRole("region", { name: "Scalars" }).getByRole("button").first().click();
    await settlesTo(() => page.getByRole("figure", { name: names[0], exact: true }).count(), 0);
  },
);
