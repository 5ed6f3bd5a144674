// --memory: what does not fit goes to a nameless file, and no answer changes.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readlinkSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { run } from "../support/command.js";
import { scalar, summaryRecord } from "../support/events.js";
import { eventually, serve, writeLogs } from "../support/logs.js";
import { ONLY_POSIX, tempFolder, until } from "../support/server.js";
import { GENLOGS } from "../support/workloads.js";

const TIGHT = ["--memory", "1M"];

const ROUTES = [
  "health",
  "series",
  "nonfinite",
  "scalars?format=csv",
  "scalars?buckets=50&smooth=0.9",
  "scalars?last=3",
  "histograms?steps=3",
];

/** About 2 MB in the store: full chunks and last ones, of scalars and of histograms. */
function largeLogs(t) {
  const logs = tempFolder(t);
  execFileSync(GENLOGS, ["torch", join(logs, "scalars"), "0.03"]);
  execFileSync(GENLOGS, ["small", join(logs, "mixed")]);
  return logs;
}

async function digests(server) {
  const digest = (text) => createHash("sha256").update(text).digest("hex");
  const entries = ROUTES.map(async (route) => [route, digest(await server.text(route))]);
  return Object.fromEntries(await Promise.all(entries));
}

/** The folders of the deleted files that a server has open. */
function namelessFolders({ pid }) {
  const target = (fd) => {
    try {
      return readlinkSync(`/proc/${pid}/fd/${fd}`);
    } catch {
      return ""; // closed meanwhile
    }
  };
  return readdirSync(`/proc/${pid}/fd`)
    .map((fd) => /^(.*)\/[^/]* \(deleted\)$/.exec(target(fd))?.[1])
    .filter(Boolean);
}

test("spilled points give the same answers, grow on, and go with their files", async (t) => {
  const [logs, spillFolder] = [largeLogs(t), realpathSync(tempFolder(t))];
  const roomy = await serve(t, [logs]);
  const tight = await serve(t, [logs, ...TIGHT, "--spill-dir", spillFolder]);

  assert.equal((await roomy.get("status")).spilled_bytes, 0);
  assert.deepEqual(namelessFolders(roomy), []);
  assert.ok((await tight.get("status")).spilled_bytes > 1e6);
  assert.deepEqual(namelessFolders(tight), [spillFolder]);
  assert.deepEqual(readdirSync(spillFolder), []);

  const more = summaryRecord(1500, [scalar("loss", 0.25)], 1.8e9);
  const file = (name) => `scalars/${name}/events.out.tfevents.1700000000.host`;
  writeLogs(logs, { [file("run_0")]: more, [file("run_7")]: more });
  for (const server of [roomy, tight]) {
    const lastValues = async () => (await server.list("series?tag=loss")).map(({ last }) => last);
    await until(async () => (await lastValues()).filter((last) => last === 0.25).length === 2);
  }
  assert.deepEqual(await digests(tight), await digests(roomy));

  rmSync(join(logs, "scalars"), { recursive: true });
  rmSync(join(logs, "mixed"), { recursive: true });
  await eventually(async () => (await tight.get("status")).spilled_bytes, 0);
});

test("a spill that fails says so once, and loses nothing", async (t) => {
  const logs = largeLogs(t);
  const roomy = await serve(t, [logs]);
  const options = [...TIGHT, "--spill-dir", tempFolder(t)];
  const failing = await serve(t, [logs, ...options], { wrapper: ["prlimit", "--fsize=400000"] });

  assert.deepEqual(await digests(failing), await digests(roomy));
  assert.equal(failing.log().match(/cannot spill .*large; every point stays/g).length, 1);
  assert.match((await failing.get("status")).spill_error, /large/);
  assert.match(await (await failing.request("metrics")).text(), /^tailboard_spill_failing 1$/m);
  assert.equal((await roomy.get("status")).spill_error, null);
});

test("by default the file is neither among the logs nor in memory", async (t) => {
  const logs = realpathSync(largeLogs(t));

  // POSIX does not tell which folders are in memory.
  for (const TMPDIR of [join(logs, "mixed"), ...(ONLY_POSIX ? [] : ["/dev/shm"])].filter(
    existsSync,
  )) {
    const server = await serve(t, [logs, ...TIGHT], { env: { TMPDIR } });
    const folders = namelessFolders(server);

    assert.ok(!folders.includes(TMPDIR), `it spilled to ${TMPDIR}`);
    assert.ok(folders.length === 1 || /no temporary folder is on a disk/.test(server.log()));
  }
});

test("a bad size or folder is refused with the cause", async (t) => {
  const logs = writeLogs(tempFolder(t), { run: summaryRecord(0, [scalar("loss", 1)]) });
  const refusals = [
    ...["512K", "100", "lots", "1.2.3M", "-1G", "1Gx", "1i"].map((size) => [
      ["--memory", size],
      /--memory needs a size of 1M or more/,
    ]),
    [["--spill-dir", join(logs, "run")], /is among the logs/],
    [["--spill-dir", join(tempFolder(t), "absent")], /cannot write in --spill-dir .*No such file/],
  ];

  for (const [options, message] of refusals) {
    const { status, stderr } = await run(["check", logs, ...options]);
    assert.equal(status, 2, options.join(" "));
    assert.match(stderr, message);
  }
  for (const size of ["1M", "64m", "1.5G", "64MB", "64MiB", "2048K", "1048576"]) {
    assert.equal((await run(["check", logs, "--memory", size])).status, 0, size);
  }
});
