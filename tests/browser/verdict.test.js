// What the page says about each run's health.

import assert from "node:assert/strict";
import { join } from "node:path";
import { eventFile, scalar, summaryRecord } from "../support/events.js";
import { fixture, tempFolder } from "../support/server.js";
import { findChart, pageTest, scalarLog, settlesTo, showsText, textOf } from "./harness.js";

const verdict = (page) => page.getByRole("region", { name: "Verdict" });

pageTest("a diverged run says what broke first, and what followed", async (t, open) => {
  const { page } = await open(fixture("torch-diverges"));
  const findings = verdict(page).getByRole("listitem");

  await showsText(verdict(page), /^The run diverged/);
  assert.match(
    await textOf(findings.first()),
    /^step 64 grad_norm\/head first \+Inf \(was 189\.7\)/,
  );
  assert.match(await textOf(findings.nth(1)), /^step 67 loss\/train exploding/);
  assert.match(await textOf(findings.nth(2)), /^step 68 .*loss\/train/);
});

pageTest("a run with nothing wrong is ok and quiet, and no more is claimed", async (t, open) => {
  const logs = tempFolder(t);
  const twoHoursAgo = Date.now() / 1000 - 7300;
  eventFile(join(logs, "old")).append(summaryRecord(1200, [scalar("loss", 1)], twoHoursAgo));
  const { page } = await open(logs);

  await showsText(verdict(page), /^No non-finite values seen quiet$/);
  await showsText(page.getByRole("complementary"), /old ok step 1,200 · quiet for 2 h/);
});

pageTest("500 tags that go NaN at once take one line, which unfolds", async (t, open) => {
  const logs = tempFolder(t);
  const tags = Array.from({ length: 500 }, (_, i) => [`grad/${i}`, [1, 1, NaN, NaN, NaN]]);
  scalarLog(logs)(Object.fromEntries(tags));
  const { page, requests } = await open(logs);
  const findings = verdict(page).getByRole("listitem");

  await showsText(findings, /^step 2 grad\/0 first .* and 497 more$/);
  await page.getByRole("button", { name: "all 500 findings" }).click();
  await settlesTo(() => findings.count(), 500);

  await t.test("and only the charts near the screen are fetched or drawn", async () => {
    await findChart(page, "grad/0");
    await findChart(page, "grad/499");
    const fetched = new Set(requests.map((url) => url.searchParams.get("tag")));

    assert.ok(fetched.size < 40, `${fetched.size} tags were fetched`);
    assert.ok((await page.locator("canvas").count()) < 20);
  });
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
  assert.equal(await page.locator("#injected").count(), 0);
});
