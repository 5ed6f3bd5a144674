// Text, images, audio and precision-recall curves, and their step sliders.

import assert from "node:assert/strict";
import { range } from "../support/checks.js";
import { writeLogs } from "../support/logs.js";
import { fixture, tempFolder } from "../support/server.js";
import {
  atStep,
  audio,
  clips,
  curve,
  image,
  prCurve,
  strings,
  text,
  wav,
} from "../support/values.js";
import {
  assertAccessible,
  findChart,
  pageTest,
  reloadAt,
  settlesTo,
  showsText,
} from "./harness.js";

/** A black BMP, one pixel high. */
function bitmap(width) {
  const bytes = Buffer.alloc(54 + 4 * width);
  bytes.write("BM");
  const fields = { 2: bytes.length, 10: 54, 14: 40, 18: width, 22: 1, 26: 1 + (32 << 16) };
  Object.entries(fields).forEach(([offset, value]) => bytes.writeUInt32LE(value, Number(offset)));
  return bytes;
}

pageTest("each run's slider reaches each of 50,000 steps, and all of a step", async (t, open) => {
  const notes = range(50_000).map((i) => `note ${i}`);
  const logs = writeLogs(tempFolder(t), {
    long: curve("notes", notes, { as: text }),
    wide: [
      ...range(100).map((i) => atStep(7, text("notes", notes[i]))),
      atStep(6e4, text("notes", "end")),
    ],
  });
  const { page } = await open(logs, {
    fragment: "#step=25002:text:notes",
    expectedErrors: /status of 500/,
  });
  const [long, wide] = ["long", "wide"].map((name) =>
    page.getByRole("figure", { name: `notes in ${name}` }),
  );

  await showsText(long, /note 25002 step 25,002$/);
  await showsText(wide, RegExp(` ${notes.slice(0, 100).join(" ")} step 7$`));

  await wide.getByRole("slider").press("End");
  await showsText(wide, /end step 60,000$/);
  await long.getByRole("slider").press("ArrowRight");
  await showsText(long, /note 25003 step 25,003$/);
  await long.getByRole("button", { name: "Next step" }).click();

  await reloadAt(page, /step=25004/);
  await showsText(long, /note 25004 step 25,004$/);
  await showsText(wide, /end step 60,000$/);

  await page.route("**/api/texts?*", (route) => route.fulfill({ status: 500 }));
  await long.getByRole("slider").press("Home");
  await showsText(long, /Could not load this chart\. .*500\. step 0$/);
  assert.doesNotMatch(await long.textContent(), /note \d/);
});

const REPORT = `# Report
|name|value|
|-|-|
|lr|**0.1**|

<b id=injected>tag</b> [link](/elsewhere) ![image](/elsewhere.png)`;

for (const exported of [false, true]) {
  const where = exported ? "in an export" : "on the page";

  pageTest(`text is inert Markdown or raw, and audio plays, ${where}`, async (t, open) => {
    const logs = writeLogs(tempFolder(t), {
      run: [
        atStep(
          0,
          text("report", REPORT),
          strings("grid", ["a", "*b*", "c", "d"], { shape: [2, 2] }),
          text("tome", `*a* ${"b".repeat(300_000)}`),
        ),
        atStep(0, audio("speech", "")),
        atStep(1, audio("speech", "<html>")),
        atStep(
          2,
          clips("speech", [
            [wav(4000), "short"],
            [wav(16_000), "long"],
          ]),
        ),
      ],
    });
    const { page, requests } = await open(logs, { exported });
    const [report, grid, speech, tome] = ["report", "grid", "speech", "tome"].map((tag) =>
      page.getByRole("figure", { name: `${tag} in run` }),
    );

    const players = speech.locator("audio");
    await settlesTo(() => players.evaluateAll((all) => all.map((one) => one.duration)), [0.5, 2]);
    assert.equal(await players.last().evaluate((one) => one.seekable.end(0)), 2);
    await speech.getByRole("slider").press("ArrowLeft");
    await showsText(speech, /cannot play this clip\. step 1$/);
    await speech.getByRole("slider").press("Home");
    await showsText(speech, /holds no sound\. step 0$/);

    await report.scrollIntoViewIfNeeded();
    await settlesTo(() => report.locator("td").allInnerTexts(), ["lr", "0.1"]);
    await settlesTo(() => grid.locator("tr:first-child em").allInnerTexts(), ["b"]);
    await showsText(report, /<b id=injected>tag<\/b> \[link]\(\/elsewhere\) !\[image]/);
    assert.equal(await report.locator("a, img, #injected").count(), 0);
    assert.doesNotMatch(requests.join(), /elsewhere/);

    await tome.scrollIntoViewIfNeeded();
    await tome.getByText("Too long to format.").waitFor();
    assert.equal(await tome.locator("em").count(), 0);

    await page.getByRole("button", { name: "Raw" }).click();
    await page.waitForURL(/text=raw/);
    await settlesTo(() => report.locator("pre").allTextContents(), [REPORT]);
  });
}

pageTest("runs' precision-recall curves are overlaid as they stood at a step", async (t, open) => {
  const at = (step, falsePositives) =>
    atStep(
      step,
      prCurve("pr", [
        [10, 6, 0],
        [10, falsePositives, 0],
      ]),
    );
  const logs = writeLogs(tempFolder(t), {
    a: [at(500, 6), at(1500, 0)],
    b: [atStep(0, strings("pr", ["no curve"], { plugin: "pr_curves" })), at(1000, 2)],
  });
  const { page } = await open(logs, { fragment: "#run=a&run=b" });
  const chart = await findChart(page, "pr");
  const slider = chart.card.getByRole("slider");

  await showsText(chart.card, /1 curve from an earlier step step 1,500$/);
  assert.ok((await chart.drawnAt(0.6, 1, 0)) && (await chart.drawnAt(0.6, 0.75, 1)));
  assert.ok(!(await chart.drawnAt(0, 0, 0)), "nothing passes the last threshold");

  await chart.card.getByRole("application").press("Home");
  await showsText(
    chart.tooltip,
    / a 0.5 1 0.6 TP 6 · FP 0 · TN 10 · FN 4 b 0.5 0.75 .* step 1,000$/,
  );

  await slider.press("Home");
  await showsText(chart.card, /b: .* 6 rows of numbers 1 run with no curve yet step 0$/);
  await slider.press("ArrowRight");
  await page.waitForURL(/step=500:pr_curve:pr/);
  await settlesTo(() => chart.drawnAt(0.6, 0.5, 0), true);
  await assertAccessible(page);
});

pageTest("images follow the newest step until the slider leaves it", async (t, open) => {
  const logs = tempFolder(t);
  const log = (step) =>
    writeLogs(logs, { run: curve("samples", [bitmap(step + 1)], { as: image, step }) });
  [0, 1].forEach(log);

  const { page } = await open(logs, { prefix: "/proxy/6006/" });
  const slider = page.getByRole("slider", { name: "Step of samples" });
  const width = () => page.getByRole("img", { name: /^samples/ }).evaluate((i) => i.naturalWidth);

  await settlesTo(width, 2);
  log(2);
  await settlesTo(width, 3);

  await slider.press("Home");
  log(3);
  await settlesTo(() => slider.getAttribute("max"), "3");
  await settlesTo(width, 1);

  await slider.press("End");
  writeLogs(logs, { run: curve("samples", ["no image"], { as: image, step: 4 }) });
  await showsText(page.getByRole("figure"), /could not read this image\. step 4$/);
});

pageTest("PyTorch's images and text are shown, and accessible", async (t, open) => {
  const { page } = await open(fixture("torch-healthy"), { fragment: "#search=^fc2|config" });

  await settlesTo(
    () => page.getByRole("img", { name: /^fc2/ }).evaluate((i) => i.naturalWidth),
    16,
  );
  await showsText(page.getByRole("region", { name: "Text" }), /naïve <b>baseline<\/b>/);
  await assertAccessible(page);
});
