// Runs other programs beside a test.

import { spawn } from "node:child_process";
import { once } from "node:events";

/** The hooks after a failed one do not run, and a program left over would hang the suite. */
const LIFETIME_MS = 300_000;

/** Starts a program, which is stopped when the test `t` ends. */
export function background(t, program, args, { cwd, env } = {}) {
  const child = spawn(program, args, {
    cwd,
    env: { ...process.env, ...env },
    stdio: ["ignore", "pipe", "pipe"],
    timeout: LIFETIME_MS,
  });
  const closed = once(child, "close");

  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text) => (output += text));
  }

  /** Resolves to the exit status, once all that share the program's output have ended too. */
  const ended = async () => (await closed)[0];

  function stop() {
    child.kill();
    return ended();
  }

  t.after(stop);
  return { output: () => output, ended, stop };
}
