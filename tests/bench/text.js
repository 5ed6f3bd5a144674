// Load time and peak memory for 5 million values as CSV and as JSON Lines, against pandas and
// Polars. tailboard's time counts from the start of its process, and theirs from after the import.
// usage: text.js TAILBOARD PYTHON FOLDER

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

import { get, median, printTable, startTailboard } from "./measure.js";

const ROUNDS = 5;
const STEPS = 250_000;
const PEERS = ["pandas", "polars"];
const FRAMES = fileURLToPath(new URL("frames.py", import.meta.url));

const [tailboard, python, folder] = process.argv.slice(2);

let seed = 1;

/** From 0.9 to 1.1, and the same in every run. */
function noise() {
  seed = (seed * 48271) % 2147483647;
  return 0.9 + (0.2 * seed) / 2147483647;
}

// Each takes the share of the training that is done. What comes out of a tensor is a float32, which
// Python prints with all the digits of a double.
const loss = (scale) => (done) => Math.fround(scale * (0.2 + Math.exp(-5 * done)) * noise());
const score = (done) => 0.9 * (1 - Math.exp(-4 * done - 0.1)) * noise();
const level = (scale) => () => Math.fround(scale * noise());
const CURVES = Object.entries({
  "train/loss": loss(6),
  "train/box_loss": loss(2),
  "train/cls_loss": loss(3),
  "train/aux_loss": loss(0.01),
  "train/accuracy": score,
  "train/top5_accuracy": score,
  "train/precision": score,
  "train/recall": score,
  "train/perplexity": loss(400),
  learning_rate: (done) => 1.5e-4 * (1.01 + Math.cos(Math.PI * done)),
  grad_norm: level(1.5),
  "grad_norm/encoder": level(0.8),
  "grad_norm/decoder": level(0.05),
  weight_norm: level(700),
  entropy: level(2),
  kl: level(0.003),
  tokens_per_second: () => 48000 * noise(),
  data_time: () => 0.004 * noise(),
  step_time: () => 0.25 * noise(),
  memory_gb: level(38),
});
const NAMES = ["step", ...CURVES.map(([name]) => name)];

const table = Array.from({ length: STEPS }, (_, step) => [
  step,
  ...CURVES.map(([, curve]) => curve(step / STEPS)),
]);

/** With the blanks that Python's json.dumps puts. */
const jsonLine = (values) => `{${values.map((value, i) => `"${NAMES[i]}": ${value}`).join(", ")}}`;

function writeLog(name, lines) {
  const path = join(folder, name);

  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, `${lines.join("\n")}\n`);
  return path;
}

/** Every step and every value must be exactly what was written. */
async function checkPoints(url) {
  for (const [index, [tag]] of CURVES.entries()) {
    const { series } = JSON.parse(await get(`${url}api/scalars?tag=${encodeURIComponent(tag)}`));
    const { step, value } = series[0].points;

    assert.equal(step.length, STEPS, tag);
    assert.ok(
      table.every((cells, at) => step[at] === cells[0] && value[at] === cells[index + 1]),
      tag,
    );
  }
}

async function runTailboard(path, isChecked) {
  const server = await startTailboard(tailboard, dirname(path));

  try {
    if (isChecked) {
      await checkPoints(server.url);
    }
    return server;
  } finally {
    await server.stop();
  }
}

function runPeer(name, path) {
  const result = JSON.parse(execFileSync(python, ["-B", FRAMES, name, path]));

  assert.deepEqual(result.shape, [STEPS, NAMES.length]);
  return result;
}

/** The contenders take turns, so that a busy spell of the machine hits them all. */
async function race(path) {
  const rounds = [];

  // Round 0 only warms the page cache, and checks the points.
  for (let round = 0; round <= ROUNDS; round++) {
    const ours = await runTailboard(path, round === 0);
    rounds.push({ ours, ...Object.fromEntries(PEERS.map((name) => [name, runPeer(name, path)])) });
  }
  return rounds.slice(1);
}

function row(format, path, rounds) {
  const seconds = (name) => median(rounds.map((round) => round[name].seconds));
  const peakMb = (name) => Math.max(...rounds.map((round) => round[name].peakMb));
  const cost = (name) => `${seconds(name).toFixed(3)} s, ${peakMb(name).toFixed(0)} MB`;
  const against = (name) => [
    [`${name} ${rounds[0][name].version}`, cost(name)],
    [`speed-up over ${name}`, `${(seconds(name) / seconds("ours")).toFixed(2)}x`],
  ];

  return {
    format: `${format}, ${(statSync(path).size / 1e6).toFixed(0)} MB`,
    tailboard: cost("ours"),
    ...Object.fromEntries(PEERS.flatMap(against)),
  };
}

const logs = {
  CSV: writeLog("csv/metrics.csv", [NAMES, ...table].map(String)),
  "JSON Lines": writeLog("jsonl/metrics.jsonl", table.map(jsonLine)),
};
const rows = [];
for (const [format, path] of Object.entries(logs)) {
  console.error(`measure ${path}`);
  rows.push(row(format, path, await race(path)));
}
printTable("Loading text logs", rows);
