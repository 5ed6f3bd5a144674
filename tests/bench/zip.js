// Reads one file of a zip archive, so that the benchmark needs no `unzip`.

import { readFileSync } from "node:fs";
import { inflateRawSync } from "node:zlib";

/** Offsets in the format's records. The three lengths are of the name, the extras and a comment. */
const END = { mark: "PK\x05\x06", entries: 10, directory: 16 };
const ENTRY = { method: 10, packedSize: 20, lengths: [28, 30, 32], header: 42, name: 46 };
const HEADER = { lengths: [26, 28], name: 30 };

const STORED = 0;

export function readZipped(path, name) {
  const zip = readFileSync(path);
  const after = (at, record) =>
    record.lengths.reduce((end, field) => end + zip.readUInt16LE(at + field), at + record.name);

  const end = zip.lastIndexOf(END.mark);
  let at = zip.readUInt32LE(end + END.directory);

  for (let left = zip.readUInt16LE(end + END.entries); left > 0; left--, at = after(at, ENTRY)) {
    const nameEnd = at + ENTRY.name + zip.readUInt16LE(at + ENTRY.lengths[0]);
    if (zip.toString("utf8", at + ENTRY.name, nameEnd) === name) {
      const start = after(zip.readUInt32LE(at + ENTRY.header), HEADER);
      const packed = zip.subarray(start, start + zip.readUInt32LE(at + ENTRY.packedSize));
      return zip.readUInt16LE(at + ENTRY.method) === STORED ? packed : inflateRawSync(packed);
    }
  }
  throw new Error(`${path} has no ${name}`);
}
