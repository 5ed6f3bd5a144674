// Contents that stay in the logs: values of large events, and files too large to hold for a client.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { closeSync, openSync, readFileSync, rmSync, writeSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { test } from "node:test";
import { column, range } from "../support/checks.js";
import { scalar } from "../support/events.js";
import { UNWATCHED, serveLogs } from "../support/logs.js";
import { until } from "../support/server.js";
import { atStep, audio, clips, histogramRows, image, prCurve, text } from "../support/values.js";
import { exchange, open } from "../support/wire.js";

const FILE = "a/events.out.tfevents.1";

/** Changes the last byte of `bytes`, in the place where the event file has them. */
function spoil(server, bytes) {
  const path = join(server.root, FILE);
  const offset = readFileSync(path).indexOf(bytes) + bytes.length - 1;
  const fd = openSync(path, "r+");

  writeSync(fd, Buffer.of(bytes.at(-1) ^ 1), 0, 1, offset);
  closeSync(fd);
}

async function fileUrl(server, route, key) {
  return (await server.one(route))[key].at(-1).url;
}

test("a value of a large event is read without the others, and verified", async (t) => {
  const picture = randomBytes(3000);
  const weights = range(100).map((i) => histogramRows(`w${i}`, [[i, i + 1, 7]]));
  const values = [
    ...weights,
    scalar("loss", 1),
    text("note", "a note"),
    image("picture", picture),
    audio("sound", picture),
    prCurve("pr", [range(3).reverse(), range(3).reverse()]),
  ];
  const logs = { [FILE]: atStep(1, ...values), b: values.map((value) => atStep(1, value)) };
  const server = await serveLogs(t, logs, UNWATCHED);
  const points = async (route, run) => column(await server.list(`${route}?run=${run}`), route);

  spoil(server, weights[50]);
  const [together, apart] = [await points("histograms", "a"), await points("histograms", "b")];
  const spoilt = together.findIndex(([point]) => point.error);

  assert.match(together[spoilt][0].error, /changed or gone/);
  assert.equal(apart[spoilt][0].min, 50);
  assert.deepEqual(together.toSpliced(spoilt, 1), apart.toSpliced(spoilt, 1));
  for (const route of ["texts", "pr_curves"]) {
    assert.deepEqual(await points(route, "a"), await points(route, "b"));
  }
  for (const [route, key] of [
    ["images?run=a", "images"],
    ["audio?run=a", "clips"],
  ]) {
    assert.deepEqual((await exchange(server, await fileUrl(server, route, key))).body, picture);
  }
});

test("large files and texts come whole, whatever lies where their pieces meet", async (t) => {
  const bytes = randomBytes(300_001);
  const words = 'é€😀"\n\0x'.repeat(40_000);
  const invalid = Buffer.alloc(100_000, 0x80);
  const server = await serveLogs(t, {
    a: [
      atStep(0, image("alone", bytes)),
      atStep(0, audio("old", bytes)),
      atStep(
        0,
        image("beside", bytes),
        clips("new", [
          ["RIFF", ""],
          [bytes, ""],
        ]),
      ),
      ...[words, "short", invalid].map((each, step) => atStep(step, text("log", each))),
    ],
  });

  for (const [route, key] of [
    ["images?tag=alone", "images"],
    ["images?tag=beside", "images"],
    ["audio?tag=old", "clips"],
    ["audio?tag=new", "clips"],
  ]) {
    const url = await fileUrl(server, route, key);
    for (const [method, expected] of [
      ["GET", bytes],
      ["HEAD", Buffer.of()],
    ]) {
      const { headers, body } = await exchange(server, url, { method });
      assert.equal(headers["content-length"], `${bytes.length}`);
      assert.ok(body.equals(expected), route);
    }
  }

  const texts = column((await server.one("texts")).texts, "text");
  assert.deepEqual(texts, [words, "short", "\\x80".repeat(invalid.length)]);
});

test("a slow reader is sent the log's own bytes, and is broken off if they change", async (t) => {
  const [picture, words] = [randomBytes(8e6), Buffer.from(randomBytes(4e6).toString("hex"))];
  const records = [atStep(0, image("picture", picture)), atStep(0, text("log", words))];
  const server = await serveLogs(t, { [FILE]: records, b: records[0] }, UNWATCHED);
  const urlOf = (run) => fileUrl(server, `images?run=${run}`, "images");

  const changed = [await open(server, await urlOf("a")), await open(server, "api/texts")];
  const deleted = await open(server, await urlOf("b"));
  spoil(server, picture);
  spoil(server, words);
  rmSync(join(server.root, "b"), { recursive: true });

  assert.ok((await buffer(deleted)).equals(picture));
  for (const response of changed) {
    await assert.rejects(buffer(response), /aborted/);
  }
  await until(() => /broke off \/api\/image: the event file has changed/.test(server.log()));
});
