// The real thing beside tests/unit/allocation_test.c: a process that runs out of addresses.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { serveLogs } from "../support/logs.js";
import { UNLESS_EMULATED, tempFolder, until } from "../support/server.js";
import { atStep, strings, text } from "../support/values.js";

const TEXT_BYTES = 14 << 20;

/** Enough to read the text twice over, but not to spell each of its bytes in five. */
const ROOM_BYTES = 3 * TEXT_BYTES;

/** A table is spelled whole, where a single text would be sent a piece at a time. */
const hugeTable = (tag) => strings(tag, [Buffer.alloc(TEXT_BYTES, 0xff), ""], { plugin: "text" });

/** The sanitizer has all its addresses from the start, so it gets a limit of its own. */
function sanitizerLimit(t) {
  const limit = `allocator_may_return_null=1:max_allocation_size_mb=${(TEXT_BYTES >> 20) + 1}`;
  return { ASAN_OPTIONS: `${limit}:log_path=${join(tempFolder(t), "warnings")}` };
}

function limitAddresses(pid) {
  const [, kilobytes] = /VmSize:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"));
  execFileSync("prlimit", ["--pid", `${pid}`, `--as=${kilobytes * 1024 + ROOM_BYTES}`]);
}

test(
  "a text too large for the memory is an error, and the server goes on",
  UNLESS_EMULATED,
  async (t) => {
    const logs = {
      a: [
        atStep(0, hugeTable("early")),
        atStep(0, text("late", "x".repeat(100_000))),
        atStep(1, hugeTable("late")),
      ],
    };
    const server = await serveLogs(t, logs, [], { env: sanitizerLimit(t) });
    const libraries = readFileSync(`/proc/${server.pid}/maps`, "utf8");
    if (!libraries.includes("asan")) {
      limitAddresses(server.pid);
    }

    assert.match((await server.get("texts?tag=early", 500)).error, /not enough memory/);
    await assert.rejects(server.text("texts?tag=late"), /terminated/);
    await until(() => /broke off \/api\/texts: there is not enough memory/.test(server.log()));
    assert.equal((await server.one("texts?tag=late&to=0")).texts[0].text.length, 100_000);
  },
);
