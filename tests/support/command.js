// Runs the commands that print and exit, into pipes or on a terminal.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeLogs } from "./logs.js";
import { PATIENCE_MS, SANITIZER_REPORT, binary, tempFolder } from "./server.js";

const ESCAPE = "\x1b";
const ESCAPE_CODE = new RegExp(`${ESCAPE}\\[[\\d;]*[A-Za-z]`, "g");
const WIDE = /[\p{Script=Han}\p{Script=Hiragana}]/gu;

function launch(program, args, { env = {}, cwd, encoding = "utf8" }) {
  const child = spawn(program, args, {
    cwd,
    env: { ...process.env, TZ: "UTC", TERM: "xterm", NO_COLOR: undefined, ...env },
  });
  const watchdog = setTimeout(() => child.kill("SIGKILL"), 2 * PATIENCE_MS);
  const output = { stdout: "", stderr: "" };

  child.stdout.setEncoding(encoding).on("data", (text) => (output.stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text) => (output.stderr += text));

  const ended = once(child, "close").then(([status, signal]) => {
    clearTimeout(watchdog);
    assert.doesNotMatch(output.stdout + output.stderr, SANITIZER_REPORT);
    return { status, signal, ...output };
  });
  return { child, output, ended };
}

/** Runs `tailboard ARGS…` to its end. Resolves to `{status, signal, stdout, stderr}`. */
export function run(args, options = {}) {
  return launch(binary, args, options).ended;
}

/** Starts it. `output` grows as it prints, and `ended` is as `run`. It ends with the test `t`. */
export function start(t, args, options = {}) {
  const started = launch(binary, args, options);
  t.after(() => started.child.kill() && started.ended);
  return started;
}

export function shellQuote(word) {
  return `'${word.replaceAll("'", "'\\''")}'`;
}

/** Like `start`, on a terminal: all output is in `stdout`, and `child.stdin` is the keyboard. */
export function startOnTerminal(t, args, { columns = 80, rows = 24, env } = {}) {
  const words = [binary, ...args].map(shellQuote).join(" ");
  const command = `stty cols ${columns} rows ${rows} -onlcr -echo && exec ${words}`;
  const started = launch("script", ["-qec", command, "/dev/null"], {
    env: { SHELL: "/bin/sh", ...env },
  });

  t.after(() => started.child.kill() && started.ended);
  return started;
}

/** What a command leaves on a terminal, with its colours. Progress is erased there, and here. */
export async function onTerminal(t, args, options) {
  const { stdout } = await startOnTerminal(t, args, options).ended;
  return stdout.split(`${ESCAPE}[K`).at(-1);
}

/** A temporary folder that holds `logs`, as `writeLogs` takes them. */
export function logFolder(t, logs) {
  return writeLogs(tempFolder(t), logs);
}

/** The lines of some output, without escape codes. */
export function linesOf(text) {
  return text.replace(ESCAPE_CODE, "").split("\n").slice(0, -1);
}

/** Good for the scripts that the tests use. */
export function widthOf(line) {
  return [...line].length + (line.match(WIDE)?.length ?? 0);
}

export function assertFits(text, columns, rows = Infinity) {
  const lines = linesOf(text);

  assert.deepEqual(
    lines.filter((line) => widthOf(line) > columns),
    [],
  );
  assert.ok(lines.length > 0 && lines.length < rows, `${lines.length} lines:\n${text}`);
}
