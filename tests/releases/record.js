// Records what a release promises, in a folder beside this file that is named after its version:
//
//     node tests/releases/record.js CHECKOUT
//
// CHECKOUT is the release's source, after `make`. Add its new routes, flags and links to
// questions.txt first. A recording never changes afterwards.

import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { formatRecording, parseRecording } from "./recording.js";

const here = fileURLToPath(new URL(".", import.meta.url));

function fail(message) {
  console.error(message);
  process.exit(2);
}

function output(program, ...args) {
  return execFileSync(program, args, { encoding: "utf8" });
}

async function answerAll(checkout, questions) {
  // The helpers read $TAILBOARD as they load, and leave their cleaning up to a test's `after`.
  const { asker } = await import("./ask.js");
  const cleanups = [];
  const ask = asker({ after: (cleanup) => cleanups.push(cleanup) }, checkout);

  try {
    const entries = [];
    for (const question of questions) {
      entries.push([question, await ask(question)]);
    }
    return entries;
  } finally {
    for (const cleanup of cleanups) {
      await cleanup();
    }
  }
}

if (process.argv.length !== 3) {
  fail("usage: node tests/releases/record.js CHECKOUT");
}

const checkout = resolve(process.argv[2]);
const program = (process.env.TAILBOARD = join(checkout, "build/tailboard"));
const folder = join(here, output(program, "--version").trim().split(" ").at(-1));
if (existsSync(folder)) {
  fail(`${folder} is recorded already`);
}

const questions = parseRecording(readFileSync(join(here, "questions.txt"), "utf8")).map(([q]) => q);
const words = new Set(questions.join(" ").split(/[ =]/));
const flags = new Set(output(program, "--help").match(/--[a-z][\w-]*/g));
const unasked = [...flags].filter((flag) => !words.has(flag));
if (unasked.length > 0) {
  fail(`questions.txt lacks ${unasked.join(", ")}`);
}

const answers = formatRecording(await answerAll(checkout, questions));
const python = process.env.PYTHON ?? "/usr/bin/python3";
const signatures = output(python, "-B", join(here, "signatures.py"), join(checkout, "python"));

mkdirSync(folder);
writeFileSync(join(folder, "answers.txt"), answers);
writeFileSync(join(folder, "python.txt"), signatures);
console.log(`recorded ${questions.length} answers in ${folder}`);
