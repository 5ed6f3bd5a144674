// Text and images, and their step sliders.

import assert from "node:assert/strict";
import { writeLogs } from "../support/logs.js";
import { fixture, tempFolder } from "../support/server.js";
import { curve, image, text } from "../support/values.js";
import { assertAccessible, pageTest, reloadAt, settlesTo, showsText } from "./harness.js";

/** A black BMP, one pixel high. */
function bitmap(width) {
  const bytes = Buffer.alloc(54 + 4 * width);
  bytes.write("BM");
  const fields = { 2: bytes.length, 10: 54, 14: 40, 18: width, 22: 1, 26: 1 + (32 << 16) };
  Object.entries(fields).forEach(([offset, value]) => bytes.writeUInt32LE(value, Number(offset)));
  return bytes;
}

pageTest("a slider reaches every one of 1,000 texts, which stay text", async (t, open) => {
  const notes = Array.from({ length: 1000 }, (_, i) => `<b id=injected>note ${i}</b>`);
  const logs = writeLogs(tempFolder(t), { run: curve("notes", notes, { as: text }) });
  const { page } = await open(logs, { fragment: "#step=502:text:notes" });
  const card = page.getByRole("figure");

  await showsText(card, /<b id=injected>note 502<\/b> step 502$/);
  await page.getByRole("slider", { name: "Step of notes" }).press("ArrowRight");
  await showsText(card, /note 503<\/b> step 503$/);

  await reloadAt(page, /step=503/);
  await showsText(card, /note 503<\/b> step 503$/);
  assert.equal(await page.locator("#injected").count(), 0);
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
