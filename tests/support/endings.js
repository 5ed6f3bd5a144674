// Text logs whose points have no times, and the ways in which they end.

import { mkdirSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { tempFolder } from "./server.js";

const stepsOf = (from, to) => Array.from({ length: to - from }, (_, i) => from + i);

export const fallingLoss = (step) => (0.5 + 50 / (step + 20) + Math.sin(step) / 100).toFixed(4);

export function consoleLines(from, to) {
  return stepsOf(from, to)
    .map((step) => `step ${step} loss ${fallingLoss(step)}\n`)
    .join("");
}

export function csvRows(from, to, loss = fallingLoss) {
  return stepsOf(from, to)
    .map((step) => `${step},${loss(step)}\n`)
    .join("");
}

export function traceback(exception) {
  const frame = '  File "train.py", line 30, in <module>\n    fit()\n';
  return `Traceback (most recent call last):\n${frame}${exception}\n`;
}

/** Writes each text under its path, in `root` or a new folder, and returns that. */
export function textFolder(t, files, { root = tempFolder(t), ageS = 0 } = {}) {
  for (const [name, text] of Object.entries(files)) {
    const path = join(root, name);
    const written = Date.now() / 1000 - ageS;

    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
    if (ageS) {
      utimesSync(path, written, written);
    }
  }
  return root;
}
