// Past a limit of reading, the refusal is clear and the rest keeps working.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHas, range } from "../support/checks.js";
import {
  DTYPE,
  field,
  record,
  scalar,
  startRecord,
  summaryRecord,
  tensor,
} from "../support/events.js";
import { serveLogs } from "../support/logs.js";

const [MAX_TAG_BYTES, MAX_SERIES, MAX_HPARAMS] = [65_536, 250_000, 10_000];

const loss = (step) => summaryRecord(step, [scalar("loss", step)]);

/** Serves a loss at steps 0 and 1 with `records` between them, and checks that it is whole. */
async function serveAround(t, records) {
  const server = await serveLogs(t, { run: [loss(0), ...records, loss(1)] });
  const { findings } = await server.one("health");

  assert.deepEqual((await server.one("scalars?tag=loss")).points.value, [0, 1]);
  return { ...server, messages: findings.map(({ message }) => message).join("\n") };
}

test("a tag past the limit is skipped, and its event's other values are kept", async (t) => {
  const sizes = [MAX_TAG_BYTES + 1, MAX_TAG_BYTES, 1_000_000];
  const values = sizes.map((size) => scalar("x".repeat(size), 1));
  const server = await serveAround(t, [summaryRecord(0, values)]);

  const lengths = (await server.list("tags")).map(({ tag }) => tag.length);
  assert.deepEqual(lengths, ["loss".length, MAX_TAG_BYTES]);
  assert.match(server.messages, /2 values were skipped .* longer than the limit of 65536 bytes/);
});

test("a file's series past the limit are skipped, and the known ones go on", async (t) => {
  const perRecord = 1000;
  const template = scalar("loss/000000", 1);
  const records = Array.from({ length: MAX_SERIES / perRecord }, (_, step) => {
    const values = Array.from({ length: perRecord }, (__, i) => {
      const value = Buffer.from(template);
      value.write(String(i * 1000 + step).padStart(6, "0"), template.indexOf("000000"));
      return value;
    });
    return summaryRecord(step, values);
  });
  const server = await serveAround(t, records);

  assert.equal((await server.get("status")).series, MAX_SERIES);
  assert.match(server.messages, /1 value was skipped .* more than the limit of 250000 series/);

  const tags = (await server.list("tags?offset=1&limit=2000")).map(({ tag }) => tag);
  assert.deepEqual(tags, [...tags].sort());
  assert.equal((await server.one("series?tag=loss/500100")).first_step, 100);
});

test("restarts use up no series, so every tag goes on and a late NaN counts", async (t) => {
  const [tags, restarts] = [200, 1300];
  const values = range(tags).map((index) => scalar(`t${index}`, 1));
  const records = range(restarts).flatMap((step) => [
    startRecord(step, 100 + 2 * step),
    summaryRecord(step, values, 101 + 2 * step),
  ]);
  const last = summaryRecord(restarts, [scalar("loss", NaN)], 100 + 2 * restarts);
  const server = await serveLogs(t, { run: [...records, last] });

  assertHas(await server.get("status"), { series: tags + 1, points: tags * restarts + 1 });
  assertHas((await server.one("health")).first, { tag: "loss", step: restarts });
  assertHas(await server.one("runs"), { notices: [] });
});

test("a tensor's size costs nothing until its shape is past the limit", async (t) => {
  const zeros = (tag, shape) =>
    tensor(tag, { dtype: DTYPE.float32, content: new Float32Array(), shape });
  const values = [zeros("largest", [2 ** 26, 2 ** 27]), zeros("larger", [2 ** 27, 2 ** 27])];
  const server = await serveAround(t, [summaryRecord(0, values)]);

  assert.equal((await server.one("histograms?tag=largest")).histograms[0].count, 2 ** 53);
  assert.match((await server.one("series?tag=larger")).detail, /limit of 2\^53 elements/);
});

test("a small record that would unpack to far too much is skipped", async (t) => {
  const emptyValues = Buffer.alloc(1_000_000, field.bytes(1));
  const server = await serveAround(t, [record(field.bytes(5, emptyValues))]);

  assert.match(server.messages, /would take too much memory to unpack/);
});

test("a file's hyperparameters past the limit are skipped", async (t) => {
  const entry = (_, i) => field.bytes(1, field.bytes(1, `h${i}`), field.bytes(2, field.int(4, 1)));
  const content = field.bytes(3, ...Array.from({ length: MAX_HPARAMS + 5 }, entry));
  const metadata = field.bytes(9, field.bytes(1, field.bytes(2, content)));
  const value = Buffer.concat([field.bytes(1, "_hparams_/session_start_info"), metadata]);
  const server = await serveAround(t, [summaryRecord(0, [value])]);

  assert.equal(Object.keys((await server.one("runs")).hparams).length, MAX_HPARAMS);
  assert.match(server.messages, /5 values were skipped .* limit of 10000 hyperparameters/);
});
