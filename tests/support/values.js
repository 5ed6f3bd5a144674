// The rarer summary values, and runs of records. Like events.js, every function returns a Buffer.

import { DTYPE, field, packed, scalar, summaryRecord, tensor } from "./events.js";

/** A time long past, so that a run logged then is quiet. */
export const T0 = 1_700_000_000;

/** Records for one tag: a summary value for each of `values`, a step and a second apart. */
export function curve(tag, values, { step = 0, time = T0 + step, as = scalar } = {}) {
  return Buffer.concat(
    values.map((value, index) => summaryRecord(step + index, [as(tag, value)], time + index)),
  );
}

let newestTime = 0;

/** Like `curve`, but logged just now: later than anything that this has made before. */
export function justNow(tag, values, step = 0) {
  const records = values.map((value, index) => {
    newestTime = Math.max(Date.now() / 1000, newestTime + 1e-5);
    return summaryRecord(step + index, [scalar(tag, value)], newestTime);
  });
  return Buffer.concat(records);
}

/** A record: summary values at one step, with the time that `curve` gives that step. */
export function atStep(step, ...values) {
  return summaryRecord(step, values, T0 + step);
}

/** The metadata by which a plugin claims a value. */
export function claim(plugin, content = "") {
  return field.bytes(9, field.bytes(1, field.bytes(1, plugin), field.bytes(2, content)));
}

/** A tensor whose `data` is a list of encoded TensorProto fields, such as a value list. */
export function tensorOf(tag, { dtype, shape = [], data = [], plugin }) {
  const dimensions = shape.map((size) => field.bytes(2, field.int(1, size)));
  return Buffer.concat([
    field.bytes(1, tag),
    ...(plugin ? [claim(plugin)] : []),
    field.bytes(8, field.int(1, dtype), field.bytes(2, ...dimensions), ...data),
  ]);
}

/** A scalar that keeps all of a double's digits. */
export function double(tag, value) {
  return tensor(tag, { dtype: DTYPE.float64, content: Float64Array.of(value), shape: [] });
}

/** A float32 tensor that no plugin claims. */
export function floats(tag, values) {
  return tensor(tag, { dtype: DTYPE.float32, content: Float32Array.from(values) });
}

/** A histogram as TensorFlow 2 writes it: a row of left edge, right edge and count per bucket. */
export function histogramRows(tag, rows, { plugin = "histograms" } = {}) {
  const data = [field.bytes(4, packed(Float64Array.from(rows.flat())))];
  return tensorOf(tag, { dtype: DTYPE.float64, shape: [rows.length, 3], data, plugin });
}

/** A tensor of strings or Buffers. */
export function strings(tag, items, { shape = [items.length], plugin } = {}) {
  const data = items.map((item) => field.bytes(8, item));
  return tensorOf(tag, { dtype: DTYPE.string, shape, data, plugin });
}

export function text(tag, string) {
  return strings(tag, [string], { shape: [], plugin: "text" });
}

/** An image of 4 by 3 pixels, as PyTorch writes it. */
export function image(tag, bytes) {
  const proto = field.bytes(4, field.int(1, 3), field.int(2, 4), field.bytes(4, bytes));
  return Buffer.concat([field.bytes(1, tag), proto]);
}

/** A mono WAV file of silence, at 8,000 frames a second. */
export function wav(frames) {
  const header = Buffer.from("RIFF....WAVEfmt ....................data....");
  const fields = { 4: 36 + 2 * frames, 16: 16, 20: 0x10001, 24: 8000, 28: 16000, 32: 0x100002 };
  for (const [offset, value] of Object.entries({ ...fields, 40: 2 * frames })) {
    header.writeUInt32LE(value, Number(offset));
  }
  return Buffer.concat([header, Buffer.alloc(2 * frames)]);
}

/** A clip of audio, as PyTorch and TensorFlow 1 write it. */
export function audio(tag, bytes, contentType = "audio/wav") {
  const proto = [field.float(1, 8000), field.bytes(4, bytes), field.bytes(5, contentType)];
  return Buffer.concat([field.bytes(1, tag), field.bytes(6, ...proto)]);
}

/** Pairs of a clip and its label, as TensorFlow 2 writes them. */
export function clips(tag, pairs) {
  return strings(tag, pairs.flat(), { shape: [pairs.length, 2], plugin: "audio" });
}

/** A precision-recall curve, from the true and false positives at each threshold. */
export function prCurve(tag, [tp, fp]) {
  const rows = [
    ...[tp, fp, fp.map((count) => fp[0] - count), tp.map((count) => tp[0] - count)],
    tp.map((count, i) => count / (count + fp[i]) || 0),
    tp.map((count) => count / tp[0]),
  ];
  const content = Float32Array.from(rows.flat());
  return tensor(tag, { dtype: DTYPE.float32, content, shape: [6, tp.length], plugin: "pr_curves" });
}

/** A layout of custom scalar charts, from categories as /api/layouts gives them. */
export function chartLayout(categories) {
  const margin = ({ value, lower, upper }) =>
    field.bytes(1, field.bytes(1, value), field.bytes(2, lower), field.bytes(3, upper));
  const chart = ({ title, tags = [], margins = [] }) =>
    field.bytes(
      2,
      field.bytes(1, title),
      margins.length > 0
        ? field.bytes(3, ...margins.map(margin))
        : field.bytes(2, ...tags.map((tag) => field.bytes(1, tag))),
    );
  const category = ({ title, closed = false, charts }) =>
    field.bytes(2, field.bytes(1, title), ...charts.map(chart), field.int(3, Number(closed)));

  const encoded = Buffer.concat(categories.map(category));
  return strings("custom_scalars__config__", [encoded], { shape: [], plugin: "custom_scalars" });
}

/** The value by which the hparams plugin starts a session. */
export function hparams(settings) {
  const encoders = {
    number: (value) => field.double(2, value),
    string: (value) => field.bytes(3, value),
    boolean: (value) => field.int(4, Number(value)),
  };
  const entries = Object.entries(settings).map(([name, value]) =>
    field.bytes(1, field.bytes(1, name), field.bytes(2, encoders[typeof value](value))),
  );
  return Buffer.concat([
    field.bytes(1, "_hparams_/session_start_info"),
    claim("hparams", field.bytes(3, ...entries)),
  ]);
}

/** A record of the tag "x", whose value is its step. */
export const point = (step) => atStep(step, scalar("x", step));
