// Feeds `tailboard record`, and reads back what it wrote.

import assert from "node:assert/strict";
import { join } from "node:path";
import { run, start } from "./command.js";
import { tempFolder } from "./server.js";

/** The list in a route's reply, for the logs in a folder. */
export async function listOf(logs, route) {
  const { status, stdout, stderr } = await run(["get", logs, `api/${route}`]);

  assert.equal(status, 0, stdout + stderr);
  return Object.values(JSON.parse(stdout)).find(Array.isArray);
}

/** Each scalar's points as `[step, value]`, by tag. */
export async function scalarsOf(logs) {
  const pairs = ({ step, value }) => step.map((each, index) => [each, value[index]]);
  const series = await listOf(logs, "scalars");

  return Object.fromEntries(series.map(({ tag, points }) => [tag, pairs(points)]));
}

/** Starts a recorder on a folder that does not exist yet, unless one is given. */
export function startRecorder(t, logs = join(tempFolder(t), "new", "run")) {
  return { logs, ...start(t, ["record", logs]) };
}

/** Records the parts: a string is a line, and a Buffer goes as it is. */
export async function record(t, ...parts) {
  const { logs, child, ended } = startRecorder(t);
  const bytes = parts
    .flat()
    .map((part) => (Buffer.isBuffer(part) ? part : Buffer.from(`${part}\n`)));

  child.stdin.end(Buffer.concat(bytes));
  return { logs, ...(await ended) };
}

/** A .npy file, of format version 1 or 2. */
export function npy(descr, shape, data, { fortran = false, version = 1 } = {}) {
  const order = fortran ? "True" : "False";
  const sizes = shape.map((size) => `${size},`).join(" ");
  const header = `{'descr': '${descr}', 'fortran_order': ${order}, 'shape': (${sizes}), }\n`;
  const length = Buffer.alloc(version === 1 ? 2 : 4);

  length.writeUInt16LE(header.length);
  const magic = Buffer.from([0x93, ...Buffer.from("NUMPY"), version, 0]);
  return Buffer.concat([magic, length, Buffer.from(header), data]);
}

/** A line that announces bytes under `key`, and the bytes. */
export function withBytes(fields, bytes, key = "_npy") {
  return [JSON.stringify({ ...fields, [key]: bytes.length }), bytes];
}
