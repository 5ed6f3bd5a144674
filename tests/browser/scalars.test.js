// What scalar charts draw, going by the pixels on their canvases.

import assert from "node:assert/strict";
import { join } from "node:path";
import { writeLogs } from "../support/logs.js";
import { tempFolder, until } from "../support/server.js";
import { curve, T0 } from "../support/values.js";
import {
  findChart,
  pageTest,
  reloadAt,
  scalarLog,
  settlesTo,
  showsText,
  times,
} from "./harness.js";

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

  assert.ok(await chart.drawnAt(20_000, "above"), "a clipped spike is marked");
  await showsText(chart.card, /Clipped: values reach 1000/);
  await page.getByRole("button", { name: "show all" }).click();
  await until(() => chart.drawnAt(20_000, 900));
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
  await reloadAt(page, new RegExp(`zoom=${asked().get("from")}`));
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
  const { page } = await open(logs, { fragment: "#clip=off" });

  for (const [tag, values] of Object.entries(series)) {
    const chart = await findChart(page, tag);
    for (const [step, value] of values.entries()) {
      assert.ok(await chart.drawnAt(step, value), `${tag} at step ${step}`);
    }
  }

  await page.getByRole("button", { name: "Log y", exact: true }).click();
  const wide = await findChart(page, "wide");
  await until(async () => (await wide.labels("y")).some((label) => label.includes("e-")));
  await wide.hover(2);
  await showsText(wide.tooltip, /^step 2 run 1e-23$/);

  await showsText((await findChart(page, "huge")).card, /Clipped: values reach -3e38 linear axis/);
  assert.ok(await (await findChart(page, "zero")).drawnAt(1, "below"));
  assert.ok(await (await findChart(page, "constant")).drawnAt(1, 0.001));
});

pageTest("an explosion flattens no other run", async (t, open) => {
  const growth = Array.from({ length: 18 }, (_, i) => 10 ** (i + 1));
  const logs = writeLogs(tempFolder(t), {
    calm: curve("loss", [...times(30, 1), ...times(30, 0.5)]),
    wild: curve("loss", [...times(20, 2), ...growth, NaN]),
  });
  const { page } = await open(logs);
  const chart = await findChart(page, "loss");

  await showsText(chart.card, /Clipped: values reach 1e18/);
  assert.ok((await chart.drawnAt(45, 0.5)) && !(await chart.drawnAt(45, 1)));
  assert.ok(await chart.drawnAt(30, "above", 1));
});

pageTest("smoothing is debiased, outlives a NaN, and ignores the zoom", async (t, open) => {
  const { page } = await open(writeLogs(tempFolder(t), { run: curve("x", [1, 4, NaN, 8, 8, 8]) }));
  const chart = await findChart(page, "x");

  await page.getByRole("slider", { name: "Smoothing" }).fill("3");
  await chart.hover(1);
  await showsText(chart.tooltip, /^step 1 run 3 raw 4$/);

  // (8 + 4/2 + 1/4) / (1 + 1/2 + 1/4)
  const third = /^step 3 run 5\.8571 raw 8$/;
  await chart.hover(3);
  await showsText(chart.tooltip, third);

  await chart.drag(3.2, 4.8);
  await settlesTo(() => chart.labels("x"), ["3", "4", "5"]);
  await chart.hover(3);
  await showsText(chart.tooltip, third);
});

pageTest("x can be relative or wall time, and a wall time of 0 is on neither", async (t, open) => {
  const logs = writeLogs(tempFolder(t), {
    early: [curve("x", [9], { time: 0 }), curve("x", times(40, 1), { step: 1, time: T0 })],
    late: curve("x", times(40, 2), { step: 1000, time: T0 + 3600 }),
  });
  const { page } = await open(logs, { timezoneId: "UTC" });
  const chart = await findChart(page, "x");

  await page.getByLabel("X axis").selectOption("Relative");
  await until(async () => (await chart.labels("x")).includes("20s"));
  await chart.hover(20);
  await showsText(chart.tooltip, /^20(\.\d+)?s late 2 step 1,020 early 1 step 21$/);

  await page.getByLabel("X axis").selectOption("Wall time");
  await until(async () => (await chart.labels("x")).includes("22:30"));
});

pageTest("a resumed run shows its restart, and faintly what that superseded", async (t, open) => {
  const logs = writeLogs(tempFolder(t), {
    "run/tfevents.1": curve("x", [...times(20, 1), ...times(20, 3)]),
    "run/tfevents.2": curve("x", times(30, 2), { step: 20, time: T0 + 100 }),
  });
  const { page } = await open(logs);
  const chart = await findChart(page, "x");

  await showsText(page.getByRole("complementary"), /1 restart/);
  assert.ok((await chart.labels("y")).includes("restart"));
  assert.ok(await chart.drawnAt(30, 3));

  await chart.hover(30);
  await showsText(chart.tooltip, /^step 30 run 3 superseded run 2$/);
});

pageTest("many runs that go NaN at once are counted", async (t, open) => {
  const runs = [..."abcde"].map((name) => [name, curve("x", [1, NaN, 1])]);
  const { page } = await open(writeLogs(tempFolder(t), Object.fromEntries(runs)));
  const chart = await findChart(page, "x");

  assert.ok((await chart.labels("y")).includes("5× NaN"));
});
