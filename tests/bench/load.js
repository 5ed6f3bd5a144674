// Load time and peak memory, against TensorBoard's Rust loader in the same run.
// usage: load.js TAILBOARD RUST_LOADER LOGDIR...

import { basename } from "node:path";

import { median, startRustLoader, startTailboard } from "./measure.js";

const ROUNDS = 5;

const [tailboard, rustLoader, ...logdirs] = process.argv.slice(2);

const contenders = {
  ours: (logdir) => startTailboard(tailboard, logdir),
  theirs: (logdir) => startRustLoader(rustLoader, logdir),
};

/** The contenders take turns, so that a busy spell of the machine hits them all. */
async function race(logdir) {
  const results = {};

  // Round 0 only warms the page cache.
  for (let round = 0; round <= ROUNDS; round++) {
    for (const [name, start] of Object.entries(contenders)) {
      const result = await start(logdir);
      await result.stop();
      results[name] = round ? [...results[name], result] : [];
    }
  }

  const summarize = (runs) => ({
    seconds: median(runs.map((run) => run.seconds)),
    peakMb: Math.max(...runs.map((run) => run.peakMb)),
  });
  return Object.fromEntries(Object.entries(results).map(([name, runs]) => [name, summarize(runs)]));
}

const show = ({ seconds, peakMb }) => `${seconds.toFixed(3)} s, ${peakMb.toFixed(0)} MB`;

console.log("| workload | tailboard | Rust loader | speed-up |\n| --- | --- | --- | --- |");
for (const logdir of logdirs) {
  const { ours, theirs } = await race(logdir);
  const ratio = (theirs.seconds / ours.seconds).toFixed(1);
  console.log(`| \`${basename(logdir)}\` | ${show(ours)} | ${show(theirs)} | ${ratio}x |`);
}
