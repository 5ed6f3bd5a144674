// Writes text logs, and says in brief what was made of them.

import { mkdirSync, utimesSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { T0 } from "./values.js";

/** Contents for `writeLogs` that are bytes, or that were last written at `time`. */
export function saved(contents, time) {
  return { saved: Buffer.from(contents), time };
}

/** Contents that were last written long ago. */
export const quiet = (contents) => saved(contents, T0);

export function writeText(path, contents) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, contents.saved ?? contents);
  if (contents.time) {
    utimesSync(path, contents.time, contents.time);
  }
}

/** Each argument is a line, or a list of them. */
export const lines = (...all) => `${all.flat().join("\n")}\n`;

export const jsonLines = (rows) => lines(rows.map((row) => JSON.stringify(row)));

/** A table of steps from 1 and these losses. */
export const lossTable = (...losses) =>
  lines(
    "step,loss",
    losses.map((loss, index) => `${index + 1},${loss}`),
  );

/** What Hugging Face's Trainer saves with a checkpoint. */
export function trainerState(history) {
  const state = { global_step: history.at(-1)?.step ?? 0, log_history: history, max_steps: 100 };
  return `${JSON.stringify(state, null, 2)}\n`;
}

export const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");

/** Each run's series as "STEP:VALUE STEP:VALUE", by run and tag. `view` has `list`. */
export async function curves(view, query = "") {
  const byRun = Object.fromEntries((await view.list("runs")).map(({ name }) => [name, {}]));

  for (const { run, tag, points } of await view.list(`scalars${query}`)) {
    byRun[run][tag] = points.step.map((step, index) => `${step}:${points.value[index]}`).join(" ");
  }
  return byRun;
}

/** The messages of all notices, with each file's folders left out. */
export async function remarks(view) {
  const runs = await view.list("runs");
  return runs.flatMap(({ notices }) => notices.map(({ message }) => message.replace(/^\S*\//, "")));
}
