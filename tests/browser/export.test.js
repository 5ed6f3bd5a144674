// An exported page, opened from its file with no server.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { range } from "../support/checks.js";
import { overBudget } from "../support/export.js";
import { writeLogs } from "../support/logs.js";
import { fixture, tempFolder } from "../support/server.js";
import { curve, T0, text } from "../support/values.js";
import { assertAccessible, findChart, pageTest, PHONE, reloadAt, saved } from "./harness.js";
import { settlesTo, showsText, times } from "./harness.js";

const exported = true;

function assertSelfContained(page, requests) {
  const { pathname } = new URL(page.url());
  const isOwn = (url) => url.pathname === pathname || /^(data|blob):$/.test(url.protocol);
  assert.deepEqual(requests.filter((url) => !isOwn(url)).map(String), []);
}

pageTest("a diverged run tells its story offline, and its charts save", async (t, open) => {
  const { page, requests } = await open(fixture("torch-diverges"), { exported });

  await showsText(page.getByRole("banner"), /Snapshot of \w+ \d+, \d{4} \d\d:\d\d/);
  await showsText(page.getByRole("main"), /grad_norm\/head.*\+Inf \(was 189\.7\)/);
  assert.match(await page.title(), /diverged/i);
  await assertAccessible(page);

  const loss = await findChart(page, "loss/train");
  await settlesTo(() => loss.drawnAt(70, "NaN"), true);
  const csv = await saved(page, await loss.button("Save as CSV"));
  const png = await saved(page, await loss.button("Save as PNG"));
  assert.match(String(csv.bytes), /^run,tag,step,time,value\n(\.,loss\/train,.*\n){76}$/);
  assert.equal(png.bytes.toString("latin1", 1, 4), "PNG");

  const grads = await findChart(page, "grads/head in .");
  await grads.hover(20);
  await showsText(grads.tooltip, /^step 20 48 values/);

  assert.equal(await page.getByText("Reduced").count(), 0);
  assertSelfContained(page, requests);
});

pageTest("smoothing, zoom and superseded points work, and stay in the URL", async (t, open) => {
  const logs = writeLogs(tempFolder(t), {
    "run/tfevents.1": curve("x", [1, 4, NaN, 3, 3, 3]),
    "run/tfevents.2": curve("x", times(3, 8), { step: 3, time: T0 + 100 }),
  });
  const { page } = await open(logs, { exported, fragment: "#smooth=0.5" });
  const chart = await findChart(page, "x");

  await chart.drag(3.2, 4.8);
  await reloadAt(page, /zoom=/);
  await settlesTo(() => chart.labels("x"), ["3", "4", "5"]);
  await chart.hover(3);
  await showsText(chart.tooltip, /^step 3 run 5\.8571 raw 8 run 3 superseded$/);
});

pageTest("runs compare and group", async (t, open) => {
  const { page } = await open(fixture("torch-sweep"), { exported, fragment: "#tab=compare" });
  const names = () => page.locator("tbody .name").evaluateAll((all) => all.map((n) => n.title));

  await page.getByLabel("Group by").selectOption("lr");
  await page.getByLabel("Rank by").selectOption("hparam/val_loss");
  await settlesTo(names, ["lr = 1", "lr = 0.1", "lr = 0.01"]);
});

pageTest("images show, on a phone whose width the page keeps to", async (t, open) => {
  const options = { exported, fragment: "#search=^fc2", ...PHONE };
  const { page, requests } = await open(fixture("torch-healthy"), options);
  const card = page.getByRole("region", { name: "Images" }).getByRole("figure").first();

  await card.scrollIntoViewIfNeeded();
  await settlesTo(() => card.getByRole("img").evaluate((image) => image.naturalWidth), 16);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
  assertSelfContained(page, requests);
});

pageTest("ages are as of the export, whenever the file is opened", async (t, open) => {
  const time = Date.now() / 1000 - 5.2 * 3600;
  const { page } = await open(writeLogs(tempFolder(t), { run: curve("x", [1], { time }) }), {
    exported,
  });

  await page.clock.setFixedTime(Date.now() + 1000 * 86_400_000);
  await page.reload();
  await showsText(page.getByRole("complementary"), /quiet for 5 h/);
});

pageTest("markup stays text, and the file's policy stops other scripts", async (t, open) => {
  const markup = "</script><script>window.ran=1</script><img id=injected src=x>";
  const logs = writeLogs(tempFolder(t), {
    [markup]: [curve(markup, [1, NaN]), curve("notes", [markup], { as: text })],
  });
  const { page } = await open(logs, { exported, expectedErrors: /Content Security Policy/ });
  const notes = page.getByRole("figure", { name: /^notes/ });

  await findChart(page, markup);
  await notes.scrollIntoViewIfNeeded();
  assert.equal(await notes.locator(".markdown").innerText(), markup);
  assert.equal(await page.locator("#injected").count(), 0);

  await page.evaluate(() =>
    document.head.append(Object.assign(document.createElement("script"), { text: "ran = 2" })),
  );
  assert.equal(await page.evaluate(() => window.ran), undefined);
});

pageTest("a reduced chart says so, and still shows its spike and its NaN", async (t, open) => {
  const values = range(40_000).map((step) => ({ 10_001: 9, 30_001: NaN })[step] ?? 1 + (step % 2));
  const logs = writeLogs(tempFolder(t), {
    run: [curve("loss", values), curve("loss_small", [1, 2]), ...overBudget()],
  });
  const { page } = await open(logs, { exported, fragment: "#search=loss&clip=off" });
  const [large, small] = [await findChart(page, "loss"), await findChart(page, "loss_small")];

  await showsText(large.card, /Reduced for export: up to 8 points merged/);
  assert.doesNotMatch(await small.card.innerText(), /Reduced/);
  assert.ok(await large.drawnAt(10_001, 9));
  assert.ok(await large.drawnAt(30_001, "NaN"));
});

pageTest("a file whose data is damaged says so", async (t, open) => {
  const { page } = await open(fixture("torch-resume"), { exported });
  const path = fileURLToPath(page.url());

  writeFileSync(path, readFileSync(path, "utf8").replace('id="catalog-0">H4sI', "$&AAAA"));
  await page.reload();
  await showsText(page.locator("body"), /^This snapshot is damaged/);
});
