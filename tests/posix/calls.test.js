// The build that has only the fallbacks asks nothing of the system that Linux alone has.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { binary } from "../support/server.js";

const ALLOWED = new Set(
  readFileSync(new URL("calls.txt", import.meta.url), "utf8")
    .replace(/^#.*/gm, "")
    .split(/\s+/),
);

const OF_LIBRARIES = /^(MHD_|cJSON_|yaml_|protobuf_c_|deflate|inflate|compress|crc32)/;

/** What the compiler, or a macro of the C library, puts in. The sources name none of them. */
const IMPLICIT = /^(__|_GLOBAL_OFFSET_TABLE_$|bcmp$)/;

const folder = join(dirname(binary), "release");

const objects = readdirSync(folder, { recursive: true })
  .filter((name) => /^(server|generated)\/.*\.o$/.test(name))
  .map((name) => join(folder, name));

function symbols(option) {
  const listed = execFileSync("nm", [option, "--extern-only", "--just-symbols", ...objects]);
  return new Set(String(listed).split("\n").filter(Boolean));
}

test("it calls only what POSIX and macOS both have", () => {
  const own = symbols("--defined-only");
  const calls = [...symbols("--undefined-only")]
    .filter((name) => !own.has(name) && !OF_LIBRARIES.test(name) && !IMPLICIT.test(name))
    .map((name) => name.replace(/64$/, ""));

  assert.ok(calls.includes("pselect"));
  assert.deepEqual(
    calls.filter((name) => !ALLOWED.has(name)),
    [],
  );
});

test("it names no file of /proc or /sys", () => {
  const naming = (pattern) => objects.filter((path) => pattern.test(readFileSync(path, "latin1")));

  assert.equal(naming(/\/dev\/urandom/).length, 1);
  assert.deepEqual(naming(/(\0|%s)\/(proc|sys)[/\0]/), []);
});
