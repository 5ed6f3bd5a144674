// Downloads, and the batches in which runs are asked for.

import assert from "node:assert/strict";
import { test } from "node:test";
import { inBatches } from "../../web/src/api/batches.js";
import { fileName } from "../../web/src/model/files.js";

test("a tag makes a plain file name", () => {
  const names = ["loss/train", "../../.bashrc", "-rf <é>\u202e", "///"];
  assert.deepEqual(
    names.map((tag) => fileName(tag, "csv")),
    ["loss_train.csv", "bashrc.csv", "rf_é.csv", "chart.csv"],
  );
  assert.ok(Buffer.byteLength(fileName("𠀀".repeat(999), "png")) < 255);
});

test("batches hold every name once, within limits on their number and length", () => {
  const short = Array.from({ length: 600 }, (_, i) => String(i));
  const long = short.map((name) => name.padEnd(100, "é"));

  assert.deepEqual(
    inBatches(short).map(({ length }) => length),
    [250, 250, 100],
  );
  assert.deepEqual(inBatches(long).flat(), long);
  assert.ok(inBatches(long).every((batch) => encodeURIComponent(batch.join()).length < 6000));
  assert.deepEqual(inBatches([]), []);
});
