// Runs `tailboard export`, and reads an exported page's data as the page itself does.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { openSnapshot } from "../../web/src/snapshot/api.js";
import { range } from "./checks.js";
import { scalar } from "./events.js";
import { binary, tempFolder } from "./server.js";
import { atStep } from "./values.js";

/** Records with more scalars than a page has room for: 100 tags under "bulk/", of 12,000 points. */
export function overBudget() {
  const values = range(100).map((tag) => scalar(`bulk/${tag}`, tag));
  const step = (number) => Array(120).fill(atStep(number, ...values));
  return range(100).flatMap(step);
}

/** Exports to a temporary file, which must succeed. `notes` is what it said, less any progress. */
export function exportTo(t, name, args) {
  const path = join(tempFolder(t), name);
  const result = spawnSync(binary, ["export", ...args, "-o", path], { encoding: "utf8" });

  assert.equal(result.status, 0, result.stderr);
  assert.equal(result.stdout, "");
  return { path, notes: result.stderr.replace(/^tailboard: loading.*\n/gm, "") };
}

/** Exports a page, and gives the `api` that answers inside it. */
export async function exportPage(t, args) {
  const { path, notes } = exportTo(t, "page.html", args);
  const html = readFileSync(path, "utf8");

  const found = html.matchAll(/<script type="text\/plain" id="([^"]+)">([^<]*)</g);
  const elements = new Map([...found].map(([, id, text]) => [id, text]));
  return { api: await openSnapshot((id) => elements.get(id)), html, notes };
}
