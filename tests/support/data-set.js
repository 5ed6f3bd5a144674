// Data that may lie among logs, and how much of it a process has read.

import { readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { range } from "./checks.js";
import { jsonLines, lines, quiet, writeText } from "./texts.js";

const HUGE_BYTES = 50e9;
const FILES_PER_FOLDER = 1000;

/** By extension: `count` lines of data. */
export const DATA = {
  labels: (count) => lines(range(count).map((at) => `${at % 80} 0.512 0.25 0.125 0.0${at}`)),
  jsonl: (count) => jsonLines(range(count).map((id) => ({ id, text: "a cat", box: [1, 2, id] }))),
  csv: (count) =>
    lines(
      "id,x,label",
      range(count).map((id) => `${id},0.${id},${id % 2}`),
    ),
  txt: (count) => lines(Array(count).fill("The writer took 3 steps back, at a loss for words.")),
};

/** Small, old files of each kind, in folders below `root`. */
export function writeSmallFiles(root, count) {
  const kinds = Object.entries(DATA).map(([extension, make]) => [extension, make(10)]);

  for (const index of range(count)) {
    const [extension, text] = kinds[index % kinds.length];
    const folder = `part-${Math.floor(index / FILES_PER_FOLDER)}`;
    writeText(join(root, folder, `${index}.${extension}`), quiet(text));
  }
}

/** A file of 50 GB of each kind, which is a hole after its beginning. */
export function writeHugeFiles(root) {
  for (const [extension, make] of Object.entries(DATA)) {
    writeText(join(root, `all.${extension}`), make(20_000));
    truncateSync(join(root, `all.${extension}`), HUGE_BYTES);
  }
}

/** From files, pipes and sockets alike. */
export function bytesReadBy(pid) {
  return Number(/^rchar: (\d+)/.exec(readFileSync(`/proc/${pid}/io`, "utf8"))[1]);
}
