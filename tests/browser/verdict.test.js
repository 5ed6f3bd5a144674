// What the page says about each run's health.

import assert from "node:assert/strict";
import { join } from "node:path";
import { eventFile, scalar, summaryRecord } from "../support/events.js";
import { writeLogs } from "../support/logs.js";
import { fixture, tempFolder } from "../support/server.js";
import { atStep, curve, T0 } from "../support/values.js";
import { findChart, pageTest, scalarLog, settlesTo, showsText, times } from "./harness.js";

const verdict = (page) => page.getByRole("region", { name: "Verdict" });
const strips = (page) => verdict(page).getByRole("listitem");

const marksOf = (strip) =>
  strip.locator(".strip-mark").evaluateAll((all) => all.map((mark) => mark.classList[1]));

pageTest("a diverged run says what broke first, and what followed", async (t, open) => {
  const { page } = await open(fixture("torch-diverges"));

  await showsText(verdict(page), /^The run diverged/);
  await showsText(verdict(page), /First at step 64 grad_norm\/head \+Inf \(was 189\.7\)/);
  assert.equal(await page.title(), "Diverged: torch-diverges · tailboard");

  const order = await strips(page).evaluateAll((all) =>
    all.map(
      (row) => `${row.querySelector("span").textContent} ${row.querySelector(".name").title}`,
    ),
  );
  assert.deepEqual(order.slice(0, 3), ["64 grad_norm/head", "64 grads/head", "68 loss/train"]);
  await settlesTo(() => marksOf(strips(page).first()), ["exploding", "nan", "pos_inf"]);
});

pageTest("a click on the timeline opens that chart at that step", async (t, open) => {
  const { page } = await open(fixture("torch-diverges"));
  const tooltip = page.getByRole("dialog").getByRole("tooltip");

  await strips(page).first().locator(".pos_inf .glyph").click();
  await showsText(tooltip, /^step 64 torch-diverges \+Inf$/);
  await page.reload();
  await showsText(tooltip, /^step 64 torch-diverges \+Inf$/);

  await page.goBack();
  await tooltip.waitFor({ state: "detached" });
  await strips(page)
    .getByRole("button", { name: /grads\/head/ })
    .press("Enter");
  await showsText(tooltip, /^step 64 2 of 48 values non-finite/);
});

pageTest("a timeline tells of a failed request, and opens on a stalled server", async (t, open) => {
  const logs = writeLogs(tempFolder(t), { run: curve("loss", [...times(1000, 1), NaN]) });
  const { page } = await open(logs, { expectedErrors: /status of 500/ });

  await page.clock.install();
  await page.route("**/api/nonfinite*", (route) => route.fulfill({ status: 500 }));
  await page.reload();
  await showsText(verdict(page), /The server answered with status 500/);

  await page.unrouteAll();
  await page.clock.fastForward(2000);
  await strips(page).locator(".glyph").waitFor();
  await page.route("**/api/scalars*", () => {});
  await strips(page).getByText("loss").click();
  await page.clock.fastForward(3000);
  await page.getByRole("dialog").waitFor();
});

pageTest("a long run's timeline has its restart, and leads to the exact step", async (t, open) => {
  const logs = writeLogs(tempFolder(t), {
    "run/tfevents.1": curve("loss", times(9000, 1)),
    "run/tfevents.2": curve("loss", [...times(1001, 1), NaN, NaN], { step: 8000, time: T0 + 1e4 }),
  });
  const { page } = await open(logs, { fragment: "#run=&x=time" });

  await settlesTo(() => strips(page).locator(".strip-restart").count(), 1);
  await strips(page).getByText("loss").click();
  await showsText(page.getByRole("tooltip"), /^step 9,001 run NaN/);
});

pageTest("a run with nothing wrong is ok and quiet, and no more is claimed", async (t, open) => {
  const logs = tempFolder(t);
  const twoHoursAgo = Date.now() / 1000 - 7300;
  eventFile(join(logs, "old")).append(summaryRecord(1200, [scalar("loss", 1)], twoHoursAgo));
  const { page } = await open(logs);

  await showsText(verdict(page), /^No problems found step 1,200 · quiet for 2 h$/);
  await showsText(page.getByRole("complementary"), /old ok step 1,200 · quiet for 2 h/);
});

pageTest("500 tags that go NaN at once take a few strips, and more on request", async (t, open) => {
  const logs = tempFolder(t);
  const tags = Array.from({ length: 500 }, (_, i) => [`grad/${i}`, [1, 1, NaN, NaN, NaN]]);
  scalarLog(logs)(Object.fromEntries(tags));
  const { page, requests } = await open(logs);

  await showsText(verdict(page), /First at step 2 grad\/0 .* and 497 more/);
  assert.equal(await strips(page).count(), 6);

  await t.test("and only the charts near the screen are fetched or drawn", async () => {
    await findChart(page, "grad/0");
    await findChart(page, "grad/499");
    const fetched = new Set(requests.map((url) => url.searchParams.get("tag")));

    assert.ok(fetched.size < 40, `${fetched.size} tags were fetched`);
    assert.ok((await page.locator("canvas").count()) < 20);
  });

  await page.getByRole("button", { name: "494 more tags" }).click();
  await settlesTo(() => strips(page).count(), 31);
});

pageTest("markup in tags and run names stays text", async (t, open) => {
  const logs = tempFolder(t);
  const run = "<b id=injected>&amp; #1+";
  const tag = '<img id="injected" src="x">/</script>loss?a=b&c';
  scalarLog(join(logs, run))({ [tag]: [1, 2, NaN] });
  const { page } = await open(logs);

  const chart = await findChart(page, tag);
  await chart.hover(1);
  await chart.tooltip.waitFor();

  assert.ok((await chart.tooltip.textContent()).includes(run));
  assert.ok((await verdict(page).textContent()).includes(tag));
  assert.ok((await page.title()).includes(run));

  await page.getByRole("button", { name: "Compare" }).click();
  await page.getByRole("columnheader", { name: tag }).getByRole("button").click();
  await verdict(page).getByRole("button", { name: "1 report" }).click();
  await strips(page).click();
  await showsText(page.getByRole("dialog").getByRole("tooltip"), /NaN$/);
  assert.equal(await page.locator("#injected").count(), 0);
});

pageTest("a run whose loss was not recognised says so, and is not green", async (t, open) => {
  const logs = tempFolder(t);
  writeLogs(logs, { known: curve("loss", [2, 1]), odd: curve("J", [2, 1]) });
  const { page } = await open(logs);

  await showsText(
    verdict(page),
    /No training loss was recognised in odd ?\. --role TAG=loss names/,
  );
  const colours = await page
    .locator(".state-badge.ok")
    .evaluateAll((all) => all.map((badge) => getComputedStyle(badge).color));
  assert.equal(new Set(colours).size, 2);
});

pageTest(
  "each diverged run has a report, and the other troubled ones are named",
  async (t, open) => {
    const logs = tempFolder(t);
    const wreck = curve("loss", [1, NaN]);
    writeLogs(logs, { a: wreck, b: wreck, c: wreck, blip: curve("loss", [1, NaN, 1]) });
    const { page } = await open(logs);
    const reports = () => verdict(page).getByRole("article").count();

    await showsText(verdict(page), /blip warning 1 more report$/);
    assert.equal(await reports(), 3);
    await page.getByRole("button", { name: "1 more report" }).click();
    await settlesTo(reports, 4);

    await page.setViewportSize({ width: 390, height: 800 });
    await page.getByRole("button", { name: "fewer" }).click();
    await settlesTo(reports, 1);
    await page.getByRole("button", { name: "Compare" }).click();
    await showsText(verdict(page), /^3 of 4 runs diverged .* blip warning 4 reports$/);
    assert.equal(await reports(), 0);
  },
);

pageTest("on a phone, the marks of neighbouring steps do not overlap", async (t, open) => {
  const { page } = await open(fixture("torch-diverges"), { viewport: { width: 390, height: 800 } });
  await settlesTo(() => marksOf(strips(page).first()), ["exploding", "nan", "pos_inf"]);

  const glyphs = await strips(page).first().locator(".glyph").all();
  const [top, middle, bottom] = await Promise.all(glyphs.map((glyph) => glyph.boundingBox()));
  assert.ok(top.y + top.height <= middle.y && middle.y + middle.height <= bottom.y);
});

pageTest("marks lead to their very step, and Esc back to the view as it was", async (t, open) => {
  const valueAt = (step) => (step < 100_003 ? 1 : step < 123_457 ? Infinity : NaN);
  const dense = Array.from({ length: 200_000 }, (_, step) => valueAt(step));
  const logs = writeLogs(tempFolder(t), { run: curve("loss", dense) });
  const fragment = "#x=relative&zoom=5..9:scalar:other";
  const { page, url } = await open(logs, { fragment });
  const tooltip = page.getByRole("dialog").getByRole("tooltip");

  async function visit(target, pattern, options) {
    await target.click(options);
    await showsText(tooltip, pattern);
    await page.keyboard.press("Escape");
    await page.waitForURL(url + fragment);
  }

  await visit(strips(page).locator(".nan .glyph"), /^step 123,457 run NaN/, {
    position: { x: 11, y: 6 },
  });
  await visit(strips(page).locator(".strip"), /^step 100,003 run \+Inf/);
  await visit(page.getByText("First at step"), /^step 100,003 run \+Inf/);

  await page.goBack();
  await settlesTo(() => page.url(), "about:blank");
});

for (const [where, exported] of Object.entries({ "a served": false, "an exported": true })) {
  pageTest(`${where} run that logs seldom opens on the curve into its NaN`, async (t, open) => {
    const run = Array.from({ length: 2000 }, (_, i) =>
      atStep(500 * i, scalar("loss", i < 1500 ? 1 : NaN)),
    );
    const { page } = await open(writeLogs(tempFolder(t), { run }), { exported });

    await strips(page).getByText("loss").click();
    await showsText(page.getByRole("tooltip"), /^step 750,000 run NaN/);
    const [, from] = /zoom=(\d+)/.exec(page.url());
    assert.ok(from > 700_000 && from <= 750_000 - 15 * 500, from);
  });

  pageTest(`${where} run that resumed past a NaN says so`, async (t, open) => {
    const logs = writeLogs(tempFolder(t), {
      "run/tfevents.1": curve("loss", [...times(30, 1), NaN, NaN]),
      "run/tfevents.2": curve("loss", times(20, 1), { step: 20, time: T0 + 100 }),
    });
    const { page } = await open(logs, { exported });

    await showsText(
      verdict(page),
      /^The run is worth a look .* resumed At step 30 loss .* step 20$/,
    );
  });
}

pageTest("an empty file is said to be so, and damage shows beside a warning", async (t, open) => {
  const logs = tempFolder(t);
  eventFile(join(logs, "empty"));
  const { page } = await open(logs);

  await showsText(verdict(page), /^Nothing has been logged yet/);
  assert.equal(await page.locator(".verdict-head .state-icon").count(), 0);

  const file = eventFile(join(logs, "run"));
  file.append(
    curve("loss", [1, NaN, 1, 1]),
    Buffer.alloc(40, 7),
    curve("loss", [1, 1], { step: 4 }),
  );
  await showsText(
    verdict(page),
    /nonfinite At step 1 .* damaged .*Nothing has been logged yet in empty/,
  );
});

pageTest(
  "the run that diverges last leads, and a closed timeline stays closed",
  async (t, open) => {
    const logs = writeLogs(tempFolder(t), {
      a: curve("loss", [1, NaN], { time: T0 }),
      b: curve("loss", [1, NaN], { time: T0 + 5 }),
      c: curve("loss", [1]),
    });
    const { page } = await open(logs);
    const reports = () =>
      page
        .getByRole("article")
        .evaluateAll((all) => all.map((one) => [one.ariaLabel, one.querySelector("ol") !== null]));

    await page.getByRole("article", { name: "b" }).getByRole("button", { expanded: true }).click();
    writeLogs(logs, { c: curve("loss", [NaN], { step: 1 }) });
    await settlesTo(reports, [
      ["c", true],
      ["b", false],
      ["a", false],
    ]);
  },
);
