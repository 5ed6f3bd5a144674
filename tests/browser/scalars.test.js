// What scalar charts draw, going by the pixels on their canvases.

import assert from "node:assert/strict";
import { join } from "node:path";
import { tempFolder, until } from "../support/server.js";
import { findChart, pageTest, scalarLog, settlesTo, showsText } from "./harness.js";

const times = (length, value) => Array(length).fill(value);

pageTest("non-finite points have their own marks, and break the line", async (t, open) => {
  const logs = tempFolder(t);
  const values = [NaN, ...times(39, 1), ...times(20, NaN), ...times(41, 3)];
  Object.assign(values, { 20: Infinity, 50: 2, 80: -Infinity });
  scalarLog(join(logs, "run"))({ x: values });
  const { page } = await open(logs);
  const chart = await findChart(page, "x");

  assert.ok(await chart.drawnAt(10, 1), "a leading NaN does not blank the line");
  assert.ok(await chart.drawnAt(90, 3));
  assert.ok(await chart.drawnAt(50, 2), "a lone finite point shows");
  assert.ok(!(await chart.drawnAt(45, 1.5)), "the gap is not bridged");

  assert.ok(await chart.drawnAt(0, "NaN"));
  assert.ok(!(await chart.drawnAt(20, "NaN")));

  const lean = (pixels) => Math.sign(pixels.reduce((sum, { y }) => sum + y + 0.5, 0));
  assert.equal(lean(await chart.inkAt(20, "+Inf")), 1, "+Inf points up");
  assert.equal(lean(await chart.inkAt(80, "-Inf")), -1, "-Inf points down");

  await chart.hover(20);
  await showsText(chart.tooltip, /^step 20 run \+Inf$/);
});

pageTest("one spike in 40,000 points shows, and zooming reaches it exactly", async (t, open) => {
  const logs = tempFolder(t);
  const log = scalarLog(join(logs, "run"));
  log({ loss: times(20_000, 1) });
  log({ loss: [1000, ...times(19_999, 1)] });
  const { page, requests } = await open(logs);
  const chart = await findChart(page, "loss");
  const asked = () => requests.findLast((url) => url.pathname.endsWith("scalars")).searchParams;

  assert.ok(await chart.drawnAt(20_000, 900));
  const { width } = await chart.card.boundingBox();
  assert.ok(Math.abs(asked().get("buckets") / width - 1) < 0.25, "about a bucket per pixel");

  await chart.drag(19_000, 21_000);
  await until(async () => !(await chart.labels("x")).includes("0"));
  await chart.drag(19_950, 20_050);
  await until(() => asked().get("from") > 19_900 && asked().get("to") < 20_100);
  await until(async () => {
    await chart.hover(20_000);
    return /^step 20,000\s+run\s+1000\s*$/.test(await chart.tooltip.innerText());
  });

  const zoomed = await chart.labels("x");
  await page.reload();
  await settlesTo(() => chart.labels("x"), zoomed);

  await page.getByRole("button", { name: "Reset zoom" }).click();
  await until(async () => (await chart.labels("x")).includes("0"));
});

pageTest("extreme and constant values are drawn against true labels", async (t, open) => {
  const logs = tempFolder(t);
  const series = {
    constant: [0.001, 0.001, 0.001],
    huge: [-3e38, 1e38, 3e38],
    tiny: [1e-40, 4e-40, 2e-40],
    wide: [1e-40, 1e38, 1e-23],
    zero: [0, 0, 0],
  };
  scalarLog(join(logs, "run"))(series);
  const { page } = await open(logs);

  for (const [tag, values] of Object.entries(series)) {
    const chart = await findChart(page, tag);
    for (const [step, value] of values.entries()) {
      assert.ok(await chart.drawnAt(step, value), `${tag} at step ${step}`);
    }
  }
});
