// Writes TensorBoard event files for tests. It shares no code with the server, so the two check
// each other. Every function returns a Buffer, unless it says otherwise.

import { appendFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";

const CASTAGNOLI = 0x82f63b78;
const CRC_MASK_DELTA = 0xa282ead8;
const WIRE = { varint: 0, fixed64: 1, bytes: 2, fixed32: 5 };
const SESSION_START = 1;

export const DTYPE = { float32: 1, float64: 2, int32: 3, string: 7, int64: 9, bool: 10 };

const CRC_TABLE = Uint32Array.from({ length: 256 }, (_, byte) => {
  let crc = byte;
  for (let bit = 0; bit < 8; bit++) {
    crc = crc & 1 ? (crc >>> 1) ^ CASTAGNOLI : crc >>> 1;
  }
  return crc;
});

/** The bytes of a typed array, which are little-endian on every machine that we support. */
export function packed(array) {
  return Buffer.from(array.buffer, array.byteOffset, array.byteLength);
}

function maskedCrc(bytes) {
  let crc = ~0;
  for (const byte of bytes) {
    crc = CRC_TABLE[(crc ^ byte) & 0xff] ^ (crc >>> 8);
  }
  crc = ~crc;
  return packed(Uint32Array.of(((crc >>> 15) | (crc << 17)) + CRC_MASK_DELTA));
}

/** Frames a payload: its length, the length's checksum, the payload, and its checksum. */
export function record(payload) {
  const length = packed(BigUint64Array.of(BigInt(payload.length)));
  return Buffer.concat([length, maskedCrc(length), payload, maskedCrc(payload)]);
}

function varint(number) {
  const bytes = [];
  let rest = BigInt.asUintN(64, BigInt(number));
  for (; rest >= 0x80n; rest >>= 7n) {
    bytes.push(Number(rest & 0x7fn) | 0x80);
  }
  return Buffer.from([...bytes, Number(rest)]);
}

function keyed(number, wireType, ...parts) {
  return Buffer.concat([varint(number * 8 + wireType), ...parts]);
}

/** Protobuf fields by number. `bytes` joins strings and Buffers, so it nests messages too. */
export const field = {
  int: (number, value) => keyed(number, WIRE.varint, varint(value)),
  float: (number, value) => keyed(number, WIRE.fixed32, packed(Float32Array.of(value))),
  double: (number, value) => keyed(number, WIRE.fixed64, packed(Float64Array.of(value))),
  bytes(number, ...parts) {
    const body = Buffer.concat(parts.map((part) => Buffer.from(part)));
    return keyed(number, WIRE.bytes, varint(body.length), body);
  },
};

/** A summary value: a scalar as PyTorch writes it. */
export function scalar(tag, value) {
  return Buffer.concat([field.bytes(1, tag), field.float(2, value)]);
}

/** A summary value: a HistogramProto. `limits` are the buckets' right edges. */
export function histogram(tag, { min, max, limits, counts, sum = 0, num }) {
  const proto = field.bytes(
    5,
    field.double(1, min),
    field.double(2, max),
    field.double(3, num ?? counts.reduce((total, count) => total + count, 0)),
    field.double(4, sum),
    field.bytes(6, packed(Float64Array.from(limits))),
    field.bytes(7, packed(Float64Array.from(counts))),
  );
  return Buffer.concat([field.bytes(1, tag), proto]);
}

/** A summary value: a tensor whose `content` is a typed array, claimed by `plugin` if given. */
export function tensor(tag, { dtype, content, shape = [content.length], plugin }) {
  const dimensions = shape.map((size) => field.bytes(2, field.int(1, size)));
  return Buffer.concat([
    field.bytes(1, tag),
    ...(plugin ? [field.bytes(9, field.bytes(1, field.bytes(1, plugin)))] : []),
    field.bytes(
      8,
      field.int(1, dtype),
      field.bytes(2, ...dimensions),
      field.bytes(4, packed(content)),
    ),
  ]);
}

function event(step, time, body) {
  return record(Buffer.concat([field.double(1, time), field.int(2, step), body]));
}

/** A record: summary values logged at one step. `time` is in Unix seconds. */
export function summaryRecord(step, values, time = Date.now() / 1000) {
  return event(step, time, field.bytes(5, ...values.map((value) => field.bytes(1, value))));
}

/** A record: the SessionLog.START that a resumed run writes. */
export function startRecord(step, time = Date.now() / 1000) {
  return event(step, time, field.bytes(7, field.int(1, SESSION_START)));
}

/** Creates an event file, and its folder. Returns its path and a function that appends to it. */
export function eventFile(folder, name = "events.out.tfevents.1.test") {
  const path = join(folder, name);
  const append = (...records) => appendFileSync(path, Buffer.concat(records));

  mkdirSync(folder, { recursive: true });
  append();
  return { path, append };
}
