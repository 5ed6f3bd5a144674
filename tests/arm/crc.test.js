// Shows that an emulated processor takes the path that it was chosen to test.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { run } from "../support/command.js";
import { fixture, tempFolder } from "../support/server.js";

test("the CRC instructions run where the processor has them, and only there", async (t) => {
  const listing = join(tempFolder(t), "instructions");
  const env = { QEMU_LOG: "in_asm", QEMU_LOG_FILENAME: listing };
  const { status } = await run(["check", "--strict", fixture("torch-healthy")], { env });

  assert.equal(status, 0);
  assert.equal(/\bcrc32c/.test(readFileSync(listing, "latin1")), process.env.USES_CRC === "yes");
});
