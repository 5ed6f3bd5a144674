// The page on a phone, in the dark, and on the logs of every real writer.

import assert from "node:assert/strict";
import { fixture, until } from "../support/server.js";
import { assertAccessible, findChart, pageTest, PHONE, settlesTo, showsText } from "./harness.js";

/** Gives a function that moves fingers to some x positions, halfway down a chart. */
async function fingersOn(page, chart) {
  const { y, height } = await chart.card.boundingBox();
  const session = await page.context().newCDPSession(page);

  return (type, ...xs) =>
    session.send("Input.dispatchTouchEvent", {
      type,
      touchPoints: xs.map((x, id) => ({ id, x, y: y + height / 2 })),
    });
}

const pageWidth = (page) => page.evaluate(() => document.documentElement.scrollWidth);

pageTest("a phone gets a page of its own width, and reads a chart by a tap", async (t, open) => {
  const { page } = await open(fixture(), PHONE);
  const chart = await findChart(page, "loss/train");

  await chart.card.tap();
  const { x, width } = await chart.tooltip.boundingBox();

  assert.ok(x >= 0 && x + width <= 390);
  assert.equal(await pageWidth(page), 390);

  await page.getByRole("button", { name: "Compare" }).tap();
  await page.locator("table mark").first().waitFor();
  assert.equal(await pageWidth(page), 390);
});

pageTest("two fingers zoom in, and out again", async (t, open) => {
  const { page } = await open(fixture("torch-diverges"), PHONE);
  const chart = await findChart(page, "loss/train");
  const touch = await fingersOn(page, chart);

  async function pinch(...gaps) {
    for (const [i, gap] of gaps.entries()) {
      await touch(i === 0 ? "touchStart" : "touchMove", 215 - gap, 215 + gap);
    }
    await touch("touchEnd");
  }

  await pinch(30, 60, 90);
  await until(async () => !(await chart.labels("x")).includes("0"));
  assert.equal(await page.evaluate(() => visualViewport.scale), 1, "the page itself stays put");

  await pinch(120, 60, 20);
  await settlesTo(() => page.getByRole("button", { name: "Reset zoom" }).count(), 0);
});

for (const [device, options] of Object.entries({ desktop: {}, phone: PHONE })) {
  pageTest(`axe finds nothing serious on a ${device}, in either theme`, async (t, open) => {
    const { page } = await open(fixture("keras-diverges"), options);
    await findChart(page, "epoch_loss");

    for (const theme of ["dark", "light"]) {
      await page.getByRole("button", { name: `Use the ${theme} theme` }).click();
      await assertAccessible(page);
      await page.getByRole("button", { name: /^11 train: epoch_loss/ }).click();
      await page.getByRole("dialog").getByRole("tooltip").waitFor();
      await assertAccessible(page);
      await page.getByRole("button", { name: "Close" }).click();
    }
  });
}

pageTest("the keyboard alone finds, reads, zooms and enlarges a chart", async (t, open) => {
  const { page } = await open(fixture("torch-diverges"));
  const chart = await findChart(page, "grad_norm/head");
  const focused = () => page.evaluate(() => document.activeElement.ariaLabel ?? "");
  const press = async (...keys) => {
    for (const key of keys) {
      await page.keyboard.press(key);
    }
  };

  await press("/");
  await page.keyboard.type("norm/head");
  await settlesTo(() => page.getByRole("figure").count(), 1);
  await until(async () => press("Tab").then(async () => /Arrow keys/.test(await focused())));

  await press("End", "Shift+ArrowLeft", "ArrowLeft");
  await showsText(chart.tooltip, /^step 64 torch-diverges \+Inf$/);
  await press("+");
  await until(async () => !(await chart.labels("x")).includes("0"));
  await press("0");
  await until(async () => (await chart.labels("x")).includes("0"));

  await press("Shift+Tab", "Enter");
  await findChart(page, "grad_norm/head, enlarged");
  await press("Escape");
  await page.getByRole("dialog", { includeHidden: true }).waitFor({ state: "detached" });
  assert.equal(await focused(), "Enlarge");
});

pageTest(
  "a finger zooms by dragging, and the chart follows a turn of the phone",
  async (t, open) => {
    const { page } = await open(fixture("torch-diverges"), PHONE);
    const chart = await findChart(page, "loss/train");
    const touch = await fingersOn(page, chart);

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

pageTest("the theme follows the system, until one is chosen", async (t, open) => {
  const { page } = await open(fixture("torch-diverges"), { colorScheme: "light" });
  const chart = await findChart(page, "loss/train");
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();

  await page.emulateMedia({ colorScheme: "dark" });
  await until(async () => (await background()) !== light);
  await until(async () => (await chart.ink()).length > 100);

  await page.getByRole("button", { name: "Use the light theme" }).click();
  await page.reload();
  await settlesTo(background, light);
});

pageTest(
  "every chart of a Keras run is drawn, losses first, under a path prefix",
  async (t, open) => {
    const { page, url, requests } = await open(fixture("keras-diverges"), {
      prefix: "/proxy/6006/",
    });
    const sections = page.getByRole("region", { name: /^(Scalars|Histograms)$/ });
    const figures = sections.getByRole("figure");
    await figures.first().waitFor();
    const names = await figures.evaluateAll((all) => all.map((figure) => figure.ariaLabel));

    assert.match(names[0], /loss/);
    for (const name of names) {
      const chart = await findChart(page, name);
      assert.ok((await chart.ink(0)).length + (await chart.ink(1)).length > 0, name);
    }
    assert.ok(requests.every(({ href }) => href.startsWith(url)));

    await sections.getByRole("button", { name: /^mlp \d+$/ }).click();
    await settlesTo(() => sections.getByRole("figure", { name: /^mlp/ }).count(), 0);
  },
);
