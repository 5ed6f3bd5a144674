// Load time and peak memory, against TensorBoard's Rust loader and against merely reading.
// usage: load.js TAILBOARD RUST_LOADER READ CACHE_FOLDER LOGDIR...
// $BASELINE may name another build of tailboard, to measure beside this one.

import { rmSync } from "node:fs";
import { basename } from "node:path";

import { median, printTable, startRustLoader, startTailboard, timeCommand } from "./measure.js";

const ROUNDS = 5;
const KEEP_EVERYTHING = [
  "--checksum",
  "--samples-per-plugin",
  "scalars=all,histograms=all,images=all",
];

const [tailboard, rustLoader, read, cache, ...logdirs] = process.argv.slice(2);
const baseline = process.env.BASELINE;

function startWithEmptyCache(program, logdir) {
  rmSync(cache, { recursive: true, force: true });
  return startTailboard(program, logdir, [], cache);
}

const contenders = {
  theirs: (logdir) => startRustLoader(rustLoader, logdir),
  ours: (logdir) => startWithEmptyCache(tailboard, logdir),
  floor: (logdir) => timeCommand(read, [logdir]),
  keeping: (logdir) => startRustLoader(rustLoader, logdir, KEEP_EVERYTHING),
  ...(baseline && { baseline: (logdir) => startWithEmptyCache(baseline, logdir) }),
};

/** The contenders take turns, so that a busy spell of the machine hits them all. */
async function race(logdir) {
  const rounds = [];

  // Round 0 only warms the page cache. Keeping everything is slow, and is timed once.
  for (let round = 0; round <= ROUNDS; round++) {
    const results = {};
    for (const [name, start] of Object.entries(contenders)) {
      if (name === "keeping" && round !== ROUNDS) {
        continue;
      }
      results[name] = await start(logdir);
      await results[name].stop?.();
    }
    rounds.push(results);
  }
  return rounds.slice(1);
}

function row(logdir, rounds) {
  const results = (name) => rounds.flatMap((round) => round[name] ?? []);
  const seconds = (name) => median(results(name).map((result) => result.seconds));
  const peakMb = (name) => Math.max(...results(name).map((result) => result.peakMb));
  const cost = (name) => `${seconds(name).toFixed(2)} s, ${peakMb(name).toFixed(0)} MB`;
  const ratio = (slow, fast) => `${(seconds(slow) / seconds(fast)).toFixed(1)}x`;

  return {
    workload: `\`${basename(logdir)}\``,
    tailboard: cost("ours"),
    "Rust loader": cost("theirs"),
    "speed-up": ratio("theirs", "ours"),
    "keeping everything": cost("keeping"),
    "speed-up over that": ratio("keeping", "ours"),
    "times merely reading": ratio("ours", "floor"),
    ...(baseline && { baseline: cost("baseline"), "speed-up over it": ratio("baseline", "ours") }),
  };
}

const rows = [];
for (const logdir of logdirs) {
  console.error(`measure ${logdir}`);
  rows.push(row(logdir, await race(logdir)));
}
rmSync(cache, { recursive: true, force: true });
printTable("Loading", rows);
