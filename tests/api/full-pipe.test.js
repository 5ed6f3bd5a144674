// A server whose output nobody reads.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, constants, existsSync, openSync, readSync, writeSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { writeLogs } from "../support/logs.js";
import { PATIENCE_MS, binary, tempFolder, until } from "../support/server.js";
import { justNow } from "../support/values.js";

/** Repeats a read or a write until it would have to wait. */
function exhaust(transfer) {
  assert.throws(() => {
    for (;;) {
      transfer();
    }
  }, /EAGAIN/);
}

/** Resolves once a hook that prints has done its work. `streams` are those that go to the pipe. */
async function serveIntoFullPipe(t, streams) {
  const [logs, scratch] = [tempFolder(t), tempFolder(t)];
  const path = join(scratch, "pipe");

  execFileSync("mkfifo", [path]);
  const ours = openSync(path, constants.O_RDWR | constants.O_NONBLOCK);
  const theirs = openSync(path, "w");
  t.after(() => [ours, theirs].forEach((fd) => closeSync(fd)));
  exhaust(() => writeSync(ours, Buffer.alloc(4096, "\n")));

  const options = ["--port", "0", "--on-alert", "echo sending; touch sent", "--alert-timeout=1h"];
  const child = spawn(binary, [logs, ...options], {
    cwd: scratch,
    stdio: [0, 1, 2].map((fd) => (streams.includes(fd) ? theirs : "ignore")),
    timeout: PATIENCE_MS,
    killSignal: "SIGKILL",
  });
  const closed = once(child, "close");

  // Nothing says when the first load is over, so runs diverge until one of them is news.
  let count = 0;
  await until(() => {
    writeLogs(logs, { [`run${count++}`]: justNow("loss", [1, NaN, NaN, NaN]) });
    return existsSync(join(scratch, "sent"));
  });

  let text = "";
  function read() {
    const bytes = Buffer.alloc(4096);
    exhaust(() => (text += bytes.toString("utf8", 0, readSync(ours, bytes))));
    return text;
  }
  return { read, stop: async () => child.kill() && (await closed)[0] };
}

test("hooks run and SIGTERM ends it, though its output is a full pipe", async (t) => {
  const stop = async (streams) => (await serveIntoFullPipe(t, streams)).stop();

  assert.deepEqual(await Promise.all([stop([2]), stop([1, 2])]), [0, 0]);
});

test("the messages that waited are written once the pipe is read", async (t) => {
  const server = await serveIntoFullPipe(t, [2]);

  await until(() => /^tailboard: alert: run\d+ diverged/m.test(server.read()));
  assert.equal(await server.stop(), 0);
});
