// Offsets past 2 GB and 4 GB, where 32 bits run out. The file is sparse, and takes almost no disk.

import assert from "node:assert/strict";
import { statSync, truncateSync } from "node:fs";
import { test } from "node:test";
import { assertHas, column, range } from "../support/checks.js";
import { eventFile, packed, record, scalar } from "../support/events.js";
import { assertLikeFresh, eventually, serve } from "../support/logs.js";
import { tempFolder } from "../support/server.js";
import { atStep, floats, text } from "../support/values.js";

const [HEADER_BYTES, FRAME_BYTES] = [12, 16];

const everyKind = (step) =>
  atStep(step, scalar("loss", step), floats("weights", [step, step]), text("note", `at ${step}`));

/** A header is a length and its checksum, just as a record ends in a payload and its checksum. */
const header = (length) => record(packed(BigUint64Array.of(BigInt(length)))).subarray(HEADER_BYTES);

/** Grows a file to `size` with one record, which is too large to be read. Returns its offset. */
function leapTo(file, size) {
  const offset = statSync(file.path).size;

  file.append(header(size - offset - FRAME_BYTES));
  truncateSync(file.path, size);
  return offset;
}

test("a file over 4 GB is read, followed, and read again for what stays in it", async (t) => {
  const root = tempFolder(t);
  const file = eventFile(root);

  // One record lies across each limit, and one just after it.
  const leaps = [2 ** 31, 2 ** 32, 2 ** 32 + 2 ** 30].map((limit, index) => {
    const offset = leapTo(file, limit - FRAME_BYTES);
    file.append(everyKind(2 * index), everyKind(2 * index + 1));
    return offset;
  });
  const server = await serve(t, [root]);
  assert.deepEqual(await server.values(), { ".": range(6) });

  file.append(everyKind(6));
  await eventually(server.values, { ".": range(7) });

  const { size } = statSync(file.path);
  assertHas(await server.get("status"), { bytes_read: size, bytes_total: size });
  assert.deepEqual(column((await server.one("runs")).notices, "offset"), leaps);
  assert.deepEqual(column((await server.one("histograms")).histograms, "max"), range(7));
  assert.deepEqual(
    column((await server.one("texts")).texts, "text"),
    range(7).map((step) => `at ${step}`),
  );
  await assertLikeFresh(t, server);
});
