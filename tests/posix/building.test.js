// What `make` says and does on a system that is unlike this one.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { tempFolder } from "../support/server.js";

const repository = fileURLToPath(new URL("../..", import.meta.url));

/** Runs a command with `tools`, which maps names to shell scripts, first on the PATH. */
function runWith(t, tools, [program, ...args], env = {}) {
  const folder = tempFolder(t);
  for (const [name, script] of Object.entries(tools)) {
    writeFileSync(join(folder, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  }
  return spawnSync(program, args, {
    cwd: repository,
    encoding: "utf8",
    env: { PATH: `${folder}:${process.env.PATH}`, ...env },
  });
}

const CHECK = ["scripts/packages.sh", "check", "build"];

const lacking = ({ stderr }) => stderr.match(/(?<=^ {2}- )(?!the (wheel|static|source)).*/gm);

function assertNamesOtherWays({ status, stderr }) {
  assert.equal(status, 1);
  assert.match(stderr, /the wheel[^]*the static binary[^]*the source archive/);
}

/** A folder with include/microhttpd.h, of the version that a number such as 0x00097100 gives. */
function prefixWithMicrohttpd(t, version) {
  const prefix = tempFolder(t);
  mkdirSync(join(prefix, "include"));
  writeFileSync(join(prefix, "include/microhttpd.h"), `#define MHD_VERSION ${version}\n`);
  return prefix;
}

test("a libmicrohttpd that is too old is named, with the least version", (t) => {
  const check = (version) =>
    runWith(t, {}, CHECK, { CPPFLAGS: `-I${prefixWithMicrohttpd(t, version)}/include` });

  assert.deepEqual(lacking(check("0x00097002")), [
    "libmicrohttpd 0.9.71 or later, with its headers",
  ]);
  assert.equal(check("0x00097100").status, 0);
  assert.equal(check("0x01000100").status, 0);
});

test("with no compiler, the libraries that are there are not called missing", (t) => {
  assert.deepEqual(lacking(runWith(t, {}, CHECK, { CC: "absent" })), ["a C compiler (absent)"]);
});

test("with no Node and no right to install it, the other ways are named", (t) => {
  const tools = { node: "exit 1", id: "echo 1000", sudo: "exit 1", "apt-get": "exit 1" };
  const result = runWith(t, tools, ["scripts/packages.sh", "install", "build"]);

  assert.deepEqual(lacking(result), ["Node 18 or later"]);
  assert.match(result.stderr, /With no root, conda-forge/);
  assertNamesOtherWays(result);
});

test("when npm fails, the network and the other ways are named", (t) => {
  const result = runWith(t, { npm: "exit 1" }, ["scripts/npm.sh", "web"]);

  assert.match(result.stderr, /It needs the network/);
  assertNamesOtherWays(result);
});

test("on macOS, what is missing has Homebrew's name", (t) => {
  const { stderr } = runWith(t, { uname: "echo Darwin", node: "exit 1" }, CHECK);

  assert.match(stderr, /brew install node\n/);
  assert.doesNotMatch(stderr, /apt-get/);
});

test("on macOS, make takes the fallbacks, Homebrew's folder and protoc", (t) => {
  const prefix = prefixWithMicrohttpd(t, "0x01000100");
  const tools = { uname: "echo Darwin", brew: `echo ${prefix}`, protoc: "", "protoc-gen-c": "" };
  const { stdout } = runWith(t, tools, ["make", "-n", `BUILD=${tempFolder(t)}`, "CC=clang"]);

  assert.match(stdout, /server\/os\/posix\/watch\.c/);
  assert.match(stdout, /\/protoc" --proto_path/);
  assert.ok(stdout.includes(`-isystem ${prefix}/include`) && stdout.includes(`-L${prefix}/lib`));
  assert.doesNotMatch(stdout, /server\/os\/linux\/\w+\.o|_GNU_SOURCE|-flto/);
});
