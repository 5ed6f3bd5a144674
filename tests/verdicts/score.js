// Holds the program's verdicts against a folder of labelled runs. README.md explains the labels.

import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { run } from "../support/command.js";
import { writeLogs } from "../support/logs.js";

/** How far a finding's step may be from the label's, as a share of that. */
const STEP_TOLERANCE = 0.12;

/** A run is also judged as it stood when these shares of its records had been written. */
const EARLIER_SHARES = [0.01, 0.03, 0.06, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9];

/** A run that is cut short was still active then, however long ago that was. */
const STILL_ACTIVE = ["--quiet-after", "200000h"];

const ERROR_KINDS = ["diverged", "blowup"];

/** These warnings state what is in a file. A label may ask for them, but they are never false. */
const FACTS = ["nonfinite", "damaged"];

const [HEADER_BYTES, FOOTER_BYTES] = [12, 4];
const WALL_TIME_KEY = 0x09;

const wordsOf = (cell) => cell.split(" ").filter((word) => word && word !== "-");

function parseFault(text) {
  const parts = /^([a-z_/]+)(?:@(\d+))?(?:~(.+))?$/.exec(text);
  assert.ok(parts, `"${text}" is no label`);

  const [, kinds, step, tag = ""] = parts;
  return { text, kinds: kinds.split("/"), step: step === undefined ? null : Number(step), tag };
}

/** A row of LABELS.tsv: the case's `name`, its `faults`, and the kinds that are `allowed` in it. */
export function parseLabel(line) {
  const [name, must, may] = line.split("\t");
  const faults = wordsOf(must).map(parseFault);
  const allowed = new Set([...faults.flatMap(({ kinds }) => kinds), ...wordsOf(may)]);

  // A value that shoots up is the beginning of each of these.
  if ([...ERROR_KINDS, "spike"].some((kind) => allowed.has(kind))) {
    allowed.add("exploding");
  }
  return { name, faults, allowed };
}

export function readLabels(root) {
  const [, ...rows] = readFileSync(join(root, "LABELS.tsv"), "utf8").split(/\r?\n/);
  return rows.filter(Boolean).map(parseLabel);
}

/** All findings and notes of a folder, with kinds as the labels spell them. */
async function verdictsOf(folder, options = []) {
  const { status, stdout, stderr } = await run(["get", folder, "/api/health", ...options]);
  assert.equal(status, 0, `${folder}: ${stderr}`);

  return JSON.parse(stdout)
    .runs.flatMap(({ findings, notes }) => [...findings, ...notes])
    .map(({ kind, severity, tag, step }) => {
      const isError = severity === "error";
      return { kind: isError && kind === "nonfinite" ? "diverged" : kind, isError, tag, step };
    });
}

function isFound({ kinds, step, tag }, said) {
  return said.some(
    (each) =>
      kinds.includes(each.kind) &&
      (each.tag ?? "").includes(tag) &&
      (step === null || Math.abs(each.step - step) <= STEP_TOLERANCE * step),
  );
}

/** Up to the first that is incomplete. A time never goes back, so that a cut leaves no hole. */
function recordsOf(bytes) {
  const records = [];
  let time = 0;

  for (let at = 0; at + HEADER_BYTES <= bytes.length;) {
    const size = Number(bytes.readBigUInt64LE(at));
    const end = at + HEADER_BYTES + size + FOOTER_BYTES;
    if (!size || end > bytes.length) {
      break;
    }
    if (size > 8 && bytes[at + HEADER_BYTES] === WALL_TIME_KEY) {
      time = Math.max(time, bytes.readDoubleLE(at + HEADER_BYTES + 1) || 0);
    }
    records.push({ time, bytes: bytes.subarray(at, end) });
    at = end;
  }
  return records;
}

function eventFilesIn(folder) {
  const names = readdirSync(folder, { recursive: true });
  return names.filter((name) => basename(name).includes("tfevents"));
}

/** Logs for `writeLogs`: a copy of the folder for each earlier moment, named after its share. */
function earlierLogs(folder) {
  const files = eventFilesIn(folder).map((name) => ({
    name,
    records: recordsOf(readFileSync(join(folder, name))),
  }));
  const times = files.flatMap(({ records }) => records.map(({ time }) => time));
  const logs = {};

  times.sort((a, b) => a - b);
  for (const share of EARLIER_SHARES) {
    const moment = times[Math.floor(share * times.length)];
    for (const { name, records } of files) {
      const written = records.filter(({ time }) => time <= moment);
      logs[join(`at-${share}`, name)] = written.map(({ bytes }) => bytes);
    }
  }
  return logs;
}

async function earlierErrors(folder, { faults, allowed }) {
  if ([...ERROR_KINDS, "earlier_error"].some((kind) => allowed.has(kind))) {
    return [];
  }

  // Until a long spike comes back, it cannot be told from a blow-up.
  const hasSpike = faults.some(({ kinds }) => kinds.includes("spike"));
  const scratch = mkdtempSync(join(tmpdir(), "tailboard-verdicts-"));
  try {
    const said = await verdictsOf(writeLogs(scratch, earlierLogs(folder)), STILL_ACTIVE);
    return said.filter(({ kind, isError }) => isError && !(hasSpike && kind === "blowup"));
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

const describe = ({ kind, tag, step }) => `${kind} in ${tag} at step ${step}`;

/** What is wrong with the verdict on one case. Each of the three lists holds short texts. */
export async function scoreCase(root, label) {
  const folder = join(root, label.name);
  assert.ok(eventFilesIn(folder).length, `${folder} has no event files`);

  const [said, earlier] = await Promise.all([verdictsOf(folder), earlierErrors(folder, label)]);
  const wrong = said.filter(({ kind }) => !label.allowed.has(kind) && !FACTS.includes(kind));
  return {
    missed: label.faults.filter((fault) => !isFound(fault, said)).map(({ text }) => text),
    falseErrors: [
      ...wrong.filter(({ isError }) => isError).map(describe),
      ...earlier.slice(0, 1).map((error) => `${describe(error)}, while it ran`),
    ],
    falseNotes: wrong.filter(({ isError }) => !isError).map(describe),
  };
}
