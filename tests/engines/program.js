// Runs a browser or its helper for the length of a test, with a home folder of its own.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Gives a folder, and a function that starts programs at home in it. */
export function makeHome(t) {
  const home = mkdtempSync(join(tmpdir(), "tailboard-browser-"));
  const children = [];

  t.after(async () => {
    for (const child of children.reverse()) {
      if (child.pid && child.exitCode === null && child.signalCode === null) {
        child.kill();
        await once(child, "exit");
      }
    }
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  });

  function start(program, args, env = {}) {
    const child = spawn(program, args, {
      env: { PATH: process.env.PATH, HOME: home, TMPDIR: home, ...env },
      stdio: ["ignore", "pipe", "ignore"],
    });
    children.push(child);
    child.stdout.resume();
    return child;
  }

  return { home, start };
}
