// What the page says of a training that has ended, and of one whose log has no times.

import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { consoleLines, textFolder, traceback } from "../support/endings.js";
import { writeLogs } from "../support/logs.js";
import { curve } from "../support/values.js";
import { pageTest, showsText } from "./harness.js";

const verdict = (page) => page.getByRole("region", { name: "Verdict" });

pageTest("a crash takes the tick away, and its message stays text", async (t, open) => {
  const root = textFolder(t, { "a/train.log": consoleLines(0, 30) });
  const { page } = await open(root);

  await showsText(verdict(page), /^No problems found/);
  appendFileSync(join(root, "a/train.log"), traceback("RuntimeError: <b>CUDA out of memory</b>"));
  await showsText(verdict(page), /^The run crashed.*failed .* ago/);
  await showsText(verdict(page), /crashed RuntimeError: <b>CUDA out of memory<\/b> You could/);
  assert.equal(await page.locator(".state-icon.ok").count(), 0);
  assert.equal(await page.title(), "Crashed: a · tailboard");
});

pageTest("an export tells of a crash too", async (t, open) => {
  const root = textFolder(t, { "a/train.log": `${consoleLines(0, 30)}Killed\n` });
  const { page } = await open(root, { exported: true });

  await showsText(verdict(page), /^The run crashed.*crashed Killed/);
});

pageTest("a run that diverged and then died tells of both", async (t, open) => {
  const log = `${consoleLines(0, 30)}step 30 loss nan\n${traceback("ValueError: no")}`;
  const { page } = await open(textFolder(t, { "a/train.log": log }));

  await showsText(verdict(page), /^The run diverged.*First at step 30.*crashed ValueError: no/);
});

pageTest("a time axis says what it does with runs that have no times", async (t, open) => {
  const root = textFolder(t, { "a/train.log": consoleLines(0, 30) });
  const { page } = await open(root);

  await page.getByLabel("X axis").selectOption("Relative");
  await page.getByText("Over steps, as these logs have no times").waitFor();
  writeLogs(root, { b: curve("loss", [3, 2, 1]) });
  await page.getByText("Leaves out 1 run with no times").waitFor();
});
