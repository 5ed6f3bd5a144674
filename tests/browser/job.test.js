// What the page shows of a job that `tailboard run` ran: its console and its machine.

import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { range } from "../support/checks.js";
import { textFolder } from "../support/endings.js";
import { scalar, summaryRecord } from "../support/events.js";
import { CONSOLE, beginJob } from "../support/jobs.js";
import { writeLogs } from "../support/logs.js";
import { justNow, text, atStep } from "../support/values.js";
import { findChart, pageTest, showsText } from "./harness.js";

const verdict = (page) => page.getByRole("region", { name: "Verdict" });
const output = (page) => page.getByRole("group", { name: "Console output" });

function liveJob(t) {
  const root = textFolder(t, { [CONSOLE]: "\x1b[32m<b>hello</b>\x1b[0m\n" });
  const job = beginJob(root);

  writeLogs(root, { a: [atStep(0, text("note", "x")), justNow("loss", [3, 2, 1])] });
  range(5).forEach((step) => job.sample(step));
  return { root, job };
}

pageTest("a live job's console is folded, stays text, and follows", async (t, open) => {
  const { root } = liveJob(t);
  const { page } = await open(root);

  await showsText(verdict(page), /^No problems found.*console$/);
  await page.getByRole("button", { name: "console" }).click();
  await showsText(output(page), /^<b>hello<\/b>/);
  appendFileSync(join(root, CONSOLE), "more\n");
  await showsText(output(page), /more/);
});

pageTest("a crash opens the console, and the machine's charts come last", async (t, open) => {
  const { root, job } = liveJob(t);
  const { page } = await open(root);

  job.end({ kind: "failed", message: "OSError: full" }, ["a"]);
  await showsText(verdict(page), /^The run crashed.*hello/);
  await showsText(page.locator(".board"), /loss.*note.*Machine.*cpu_percent/);
});

pageTest("every job's console is within reach, and a crash's is open", async (t, open) => {
  const kinds = { a: "failed", b: "failed", done: "finished", halted: "interrupted" };
  const names = Object.keys(kinds);
  const root = textFolder(
    t,
    Object.fromEntries(names.map((n) => [`${n}/${CONSOLE}`, `I am ${n}\n`])),
  );

  for (const name of names) {
    writeLogs(root, { [`${name}/logs`]: justNow("loss", [3, 2, 1]) });
    beginJob(join(root, name)).end({ kind: kinds[name] }, ["logs"]);
  }
  const { page } = await open(root);

  await showsText(verdict(page), /^2 of 4 runs crashed(?=.*I am a).*I am b/);
  await showsText(page.locator(".run-panel-head"), /4 of 4/);
  assert.equal(await page.locator(".run .state-badge").count(), 4);
  for (const name of ["done", "halted"]) {
    await page.getByRole("combobox", { name: "Console" }).selectOption(`${name}/logs`);
    await showsText(output(page).last(), new RegExp(`I am ${name}`));
  }
});

pageTest("the machine's charts have units of bytes, and a cursor of their own", async (t, open) => {
  const { root } = liveJob(t);
  const memory = (step) => summaryRecord(step, [scalar("system/memory_bytes", 6.15e10)]);

  writeLogs(root, { a: range(3).map(memory) });
  const { page } = await open(root, { viewport: { width: 1280, height: 1600 } });
  const plot = (tag) => page.getByRole("figure", { name: tag }).locator(".plot");

  await findChart(page, "system/cpu_percent");
  await plot("system/memory_bytes").hover();
  await showsText(plot("system/memory_bytes"), /61\.5 GB/);
  await plot("system/cpu_percent").locator(".plot-crosshair").waitFor({ state: "attached" });
  await plot("loss").hover();
  await showsText(plot("loss"), /step 1/);
  assert.equal(await page.locator(".plot-crosshair").count(), 1);
});

pageTest("an export has the crash, and no console", async (t, open) => {
  const { root, job } = liveJob(t);
  job.end({ kind: "failed", message: "OSError: full" }, ["a"]);
  const { page } = await open(root, { exported: true });

  await showsText(verdict(page), /^The run crashed.*OSError: full/);
  assert.equal(await page.getByRole("button", { name: "console" }).count(), 0);
});
