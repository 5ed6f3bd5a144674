// The lines of scalar charts on logs of real length: groups, sparse points, failures and the CSV.

import assert from "node:assert/strict";
import { join } from "node:path";
import { range } from "../support/checks.js";
import { eventFile, scalar } from "../support/events.js";
import { writeLogs } from "../support/logs.js";
import { tempFolder, until } from "../support/server.js";
import { atStep, curve, T0 } from "../support/values.js";
import { findChart, pageTest, saved, showsText, textOf } from "./harness.js";
import { reads } from "./reading.js";

/** A million steps of one value, logged at every thousandth from `start`. */
function flat(start, value) {
  return range(1000).map((i) => atStep(start + i * 1000, scalar("x", value)));
}

for (const exported of [false, true]) {
  const where = exported ? "in an export" : "when served";

  pageTest(`seeds that log at different steps all count in any zoom, ${where}`, async (t, open) => {
    const logs = writeLogs(tempFolder(t), {
      seed1: flat(0, 10),
      seed2: flat(300, 20),
      seed3: [...flat(700, 60), curve("y", [1, 2])],
    });
    const { page, url } = await open(logs, { exported, fragment: "#group=name:seed" });
    const chart = await findChart(page, "x");

    await reads(chart, "Home", /seed 30 ± 26 · 3 runs$/);
    await reads(chart, "End", /seed 30 ± 26 · 3 runs$/);
    assert.ok((await chart.labels("y")).includes("10"), "the band reaches below the lowest seed");
    await reads(await findChart(page, "y"), "End", /seed 2 1 run$/);

    await page.goto(`${url}#group=name:seed&zoom=500100..502500:scalar:x`);
    await reads(chart, "Home", /^step 500,300 .* 30 ± 26 · 3 runs$/);
    await reads(chart, "End", /^step 502,300 .* 30 ± 26 · 3 runs$/);

    await page.getByRole("button", { name: "More settings" }).click();
    await page.getByLabel("Band").selectOption("Standard error");
    await reads(chart, "End", /standard error seed 30 ± 15 · 3 runs$/);

    await page.goto(`${url}#group=name:seed&band=range&zoom=500400..500600:scalar:x`);
    await until(async () => {
      await chart.hover(500_450);
      return /^step 500,300 .* 30 10 to 60 · 3 runs$/.test(await textOf(chart.tooltip));
    });
    assert.ok(await chart.drawnAt(500_550, 30), "the line runs between two points");
  });

  pageTest(
    `points are read exactly, and saved with those superseded, ${where}`,
    async (t, open) => {
      const logs = writeLogs(tempFolder(t), {
        "run/tfevents.1": curve("x", [12345.68, 2, 3]),
        "run/tfevents.2": [
          curve("x", [4, 5], { step: 2, time: T0 + 100 }),
          curve("long", [1, 2], { step: 900, time: T0 + 100 }),
        ],
        again: [1, 5, NaN, 3].map((value) => atStep(7, scalar("repeated", value))),
      });
      const { page, url } = await open(logs, { exported });
      const chart = await findChart(page, "x");

      await reads(chart, "Home", /^step 0 run 12345\.68$/);
      await reads(await findChart(page, "repeated"), "End", /4 points: 1, 5, NaN, 3$/);

      const { bytes } = await saved(page, await chart.button("Save as CSV"));
      assert.deepEqual(String(bytes).trim().split("\n"), [
        "run,tag,step,time,value,superseded",
        `run,x,0,${T0},12345.68,false`,
        `run,x,1,${T0 + 1},2,false`,
        `run,x,2,${T0 + 100},4,false`,
        `run,x,3,${T0 + 101},5,false`,
        `run,x,2,${T0 + 2},3,true`,
      ]);

      await page.goto(`${url}#range=..6:scalar:x&chart=scalar:x%0Along`);
      await showsText(chart.card, /Clipped: values reach 12346/);
      const figure = async (one) =>
        String((await saved(page, await one.button("Save as SVG"))).bytes);
      const ranged = await figure(chart);
      assert.match(ranged, />6\.0<\/text>/);
      assert.doesNotMatch(ranged, />(above|Clipped.*)<\/text>/);
      assert.match(await figure(await findChart(page, "x, long")), /Steps may count different/);
    },
  );
}

pageTest(
  "sparse validation is read where it was logged, and no failure is hidden",
  async (t, open) => {
    const logs = writeLogs(tempFolder(t), {
      "exp/train": [curve("loss", Array(2200).fill(1)), curve("x", [1, 2])],
      "exp/validation": [1, 2, 3, 4].map((i) => atStep(i * 500, scalar("loss", 1 + i))),
    });
    const { page } = await open(logs, {
      fragment: "#zoom=1100..1300:scalar:loss",
      expectedErrors: /status of 500/,
    });
    const chart = await findChart(page, "loss");

    await reads(chart, "End", /^step 1,300 exp validation 4 at 1,500 exp train 1$/);
    await page.getByRole("button", { name: "Reset zoom" }).first().click();
    await reads(chart, "End", /^steps 2,1\d\d to 2,199 .*validation 5 at 2,000 exp train 1$/);

    const { bytes } = await saved(page, await chart.button("Save as CSV"));
    assert.equal(String(bytes).trim().split("\n").length, 1 + 2200 + 4);

    const other = await findChart(page, "x");
    await page.route(/api\/scalars/, (route) => route.fulfill({ status: 500 }));
    await (await other.button("Save as CSV")).click();
    await showsText(other.card, /Could not save the CSV/);
    eventFile(join(logs, "exp/train")).append(atStep(2200, scalar("loss", 1)));
    await showsText(chart.card, /Not up to date\. The server answered with status 500/);
    await reads(chart, "Home", /exp train 1$/);

    await page.unroute(/api\/scalars/);
    const held = [];
    await page.route(/api\/scalars/, (route) => held.push(route));
    await page.getByRole("slider", { name: "Smoothing" }).fill("12");
    await chart.card.locator('.plot[aria-busy="true"]').waitFor();
    await page.route(/api\/scalars/, (route) => route.fulfill({ status: 500 }));
    await Promise.allSettled(held.map((route) => route.fulfill({ status: 500 })));
    await showsText(chart.card, /Could not load this chart/);
    assert.equal(await chart.card.getByRole("application").count(), 0);
  },
);
