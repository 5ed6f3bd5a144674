// The man page and the bash completion are made from --help, and must agree with the program.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { run } from "../support/command.js";
import { binary, tempFolder } from "../support/server.js";

const COMMANDS = ["check", "demo", "export", "get", "record", "run", "serve", "status"];

const packaged = (name) => fileURLToPath(new URL(`../../packaging/${name}`, import.meta.url));
const optionsIn = (text) => [...new Set(text.match(/--[a-z][a-z_-]*/g))].sort();
const wordsOf = (text) => text.toLowerCase().match(/[\w-]+/g) ?? [];

const help = execFileSync(binary, ["--help"], { encoding: "utf8" });

/** What bash would offer for the last of `words`. */
function complete(words, cwd) {
  const script = `source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
    _tailboard "$1" "\${COMP_WORDS[-1]}" "\${COMP_WORDS[-2]}"; printf '%s\\n' "\${COMPREPLY[@]}"`;
  const args = ["-c", script, packaged("completion.bash"), binary, ...words];
  return execFileSync("bash", args, { cwd, encoding: "utf8" }).split("\n").filter(Boolean).sort();
}

test("the man page has every entry of the help word for word, and no other option", () => {
  const roff = execFileSync(packaged("manual/write.sh"), [binary], { encoding: "utf8" });
  const page = roff.replace(/\\f[BIP]|\\&/g, "").replace(/\\-|\\\(aq/g, (code) => {
    return code === "\\-" ? "-" : "'";
  });
  const flowed = wordsOf(page).join(" ");

  for (const entry of help.match(/^ {2}\S.*(\n {3}.*)*/gm)) {
    assert.ok(flowed.includes(wordsOf(entry.replace(/^ *tailboard/, "")).join(" ")), entry);
  }
  assert.deepEqual(optionsIn(page.replace("enable --now", "")), optionsIn(help));
  assert.doesNotMatch(page, /@[A-Z]+@/);
});

test("completion offers each option of the help, and only to commands that take it", async () => {
  const offered = [];

  for (const command of COMMANDS) {
    const options = complete([command, "--"]);
    offered.push(...options);

    // --help ends the reading of the line, so nothing runs, but what came before it is checked.
    const line = options
      .filter((option) => !["--help", "--version"].includes(option))
      .map((option) => {
        const value = new RegExp(`^ {2}(?:-., )?${option} ([A-Z]+)`, "m").exec(help)?.[1];
        if (option === "--role") {
          return "--role=a=loss";
        }
        return value
          ? `${option}=${{ SIZE: "1G", LIST: "a:b", KINDS: "spike" }[value] ?? 1}`
          : option;
      });
    const { status, stderr } = await run([command, ...line, "--help"]);
    assert.equal(status, 0, `${command}: ${stderr}`);
  }
  assert.deepEqual(optionsIn(offered.join(" ")), optionsIn(help));
  assert.deepEqual(complete(["logs", "--po"]), ["--poll", "--port"]);
});

test("completion offers commands first, and then logs or what an option takes", (t) => {
  const cwd = tempFolder(t);
  const logs = ["events.out.tfevents.1", "metrics.csv", "my runs"];
  mkdirSync(join(cwd, "my runs"));
  writeFileSync(join(cwd, "events.out.tfevents.1"), "");
  writeFileSync(join(cwd, "metrics.csv"), "");
  writeFileSync(join(cwd, "token"), "");

  assert.deepEqual(complete([""], cwd), [...COMMANDS, ...logs].sort());
  assert.deepEqual(complete(["check", "--json", ""], cwd), logs);
  assert.deepEqual(complete(["--port", ""], cwd), []);
  assert.deepEqual(complete(["--role", ""], cwd), []);
  assert.deepEqual(complete(["--token-file", "t"], cwd), ["token"]);
  assert.deepEqual(complete(["--token-file", "=", "t"], cwd), ["token"]);
  assert.deepEqual(complete(["export", "-o", "t"], cwd), ["token"]);
});
