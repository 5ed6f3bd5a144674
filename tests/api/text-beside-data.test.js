// The search for text logs reads little of other files, and only once.

import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { range } from "../support/checks.js";
import { DATA, bytesReadBy, writeHugeFiles, writeSmallFiles } from "../support/data-set.js";
import { ONLY_POLL, eventually, serve, serveLogs } from "../support/logs.js";
import { tempFolder, until } from "../support/server.js";
import { lines, lossTable, quiet, writeText } from "../support/texts.js";

const [SMALL_FILES, KB] = [400, 1024];
const CHATTER = lines(Array(1000).fill("INFO a request has been served, and all is well"));

test("data is read once, a few kilobytes of each file, and hardly again as it grows", async (t) => {
  const root = tempFolder(t);
  writeSmallFiles(root, SMALL_FILES);
  writeHugeFiles(root);

  const server = await serve(t, [root, ...ONLY_POLL]);
  const unsearched = await serve(t, [root, "--no-text-logs"]);
  let rounds = 0;

  /** What the server reads from the work until it has found a log that is written after it. */
  async function costOf(work) {
    const before = bytesReadBy(server.pid);
    work();
    writeText(join(root, `run-${rounds++}`, "log.csv"), lossTable(3, 2));
    await eventually(async () => (await server.list("scalars")).length, rounds);
    return bytesReadBy(server.pid) - before;
  }

  const searched = bytesReadBy(server.pid) - bytesReadBy(unsearched.pid);
  assert.ok(searched < SMALL_FILES * KB + Object.keys(DATA).length * 8 * KB, `${searched} bytes`);

  // This one may yet turn out to be a job's output, so more of it is looked at.
  await costOf(() => writeText(join(root, "service.log"), CHATTER.repeat(6)));
  await costOf(() => {});

  const idle = await costOf(() => {});
  assert.ok(idle < 16 * KB, `${idle} bytes while idle`);

  const growing = await costOf(() => {
    appendFileSync(join(root, "service.log"), CHATTER);
    Object.entries(DATA).forEach(([kind, make]) =>
      appendFileSync(join(root, `all.${kind}`), make(1000)),
    );
  });
  assert.ok(growing < 16 * KB, `${growing} bytes as files grow`);
});

test("a job's output is found when its steps begin after a long preamble", async (t) => {
  const server = await serveLogs(t, { "job.out": CHATTER.repeat(6) }, ONLY_POLL);
  const steps = range(20_000).map((step) => `step ${step}: loss 0.5125`);

  assert.deepEqual(await server.list("runs"), []);
  appendFileSync(join(server.root, "job.out"), lines(steps));
  await until(async () => (await server.one("series")).count === steps.length);
});

test("a quiet file that becomes a log is found by polling alone", async (t) => {
  const server = await serveLogs(t, { "job.out": quiet("Waiting for the data\n") }, ONLY_POLL);

  assert.deepEqual(await server.list("runs"), []);
  appendFileSync(join(server.root, "job.out"), "step 1: loss 2.125\nstep 2: loss 1.125\n");
  await eventually(server.values, { ".": [2.125, 1.125] });
});

test("a table that is larger than --memory keeps all its points", async (t) => {
  const rows = range(150_000).map((step) => `${step},${Math.sin(step)},${Math.cos(step)}`);
  const server = await serveLogs(t, { "log.csv": lines("step,loss,acc", rows) }, [
    "--memory",
    "1M",
  ]);
  const { points, spilled_bytes } = await server.get("status");

  assert.equal(points, 2 * rows.length);
  assert.ok(spilled_bytes > 0);
  assert.equal((await server.one("scalars?tag=loss&to=0")).points.value[0], 0);
});
