// What the page shows of a job that `tailboard run` ran: its console and its machine.

import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { range } from "../support/checks.js";
import { textFolder } from "../support/endings.js";
import { CONSOLE, beginJob } from "../support/jobs.js";
import { writeLogs } from "../support/logs.js";
import { justNow, text, atStep } from "../support/values.js";
import { pageTest, showsText } from "./harness.js";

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

pageTest("an export has the crash, and no console", async (t, open) => {
  const { root, job } = liveJob(t);
  job.end({ kind: "failed", message: "OSError: full" }, ["a"]);
  const { page } = await open(root, { exported: true });

  await showsText(verdict(page), /^The run crashed.*OSError: full/);
  assert.equal(await page.getByRole("button", { name: "console" }).count(), 0);
});
