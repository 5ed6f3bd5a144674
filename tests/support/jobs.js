// Writes the records that `tailboard run` leaves, with none of its code.

import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { eventFile, scalar, summaryRecord } from "./events.js";
import { text } from "./values.js";

export const CONSOLE = "tailboard-console.log";

const now = () => Date.now() / 1000;

/** The size of the event files of a run, as a record states it. */
export function bytesOf(folder) {
  return readdirSync(folder)
    .filter((name) => name.includes("tfevents") && !name.endsWith(".tailboard-run"))
    .reduce((sum, name) => sum + statSync(join(folder, name)).size, 0);
}

/** A record of an event file: how a training ended. */
export function outcomeRecord(outcome, time = now()) {
  const json = JSON.stringify({ version: 1, ...outcome });
  return summaryRecord(0, [text("_tailboard_/outcome", json)], time);
}

/** Begins a job's record in `folder`. */
export function beginJob(folder, { time = now(), pid = 7 } = {}) {
  const { append } = eventFile(folder, `events.out.tfevents.${time}.host.${pid}.0.tailboard-run`);

  append(summaryRecord(0, [text("_tailboard_/job", '{"version":1}')], time));
  return {
    sample: (step, at = now()) =>
      append(summaryRecord(step, [scalar("system/cpu_percent", 90 + (step % 7))], at)),

    /** `names` are the folders that it wrote, unless the outcome has its own `runs`. */
    end(outcome, names = [], at = now()) {
      const named = names.length > 0 ? names : ["."];
      const runs = Object.fromEntries(named.map((name) => [name, bytesOf(join(folder, name))]));
      const wrote_nothing = names.length === 0 && !outcome.runs;
      append(outcomeRecord({ runs, wrote_nothing, ...outcome }, at));
    },
  };
}
