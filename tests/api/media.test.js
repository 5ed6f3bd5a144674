// /api/texts, /api/images, and the bytes behind an image's URL.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHas, column, range } from "../support/checks.js";
import { NO_POLL, eventually, serveLogs } from "../support/logs.js";
import { T0, atStep, curve, image, strings, text } from "../support/values.js";

async function download(server, url) {
  const response = await server.request(url);
  return [response.headers.get("content-type"), Buffer.from(await response.arrayBuffer())];
}

test("text is served as it was logged, whether or not a plugin claims it", async (t) => {
  const long = "a line of a long report\n".repeat(20_000);
  const server = await serveLogs(t, {
    ".": [
      curve("claimed", ["# lr\n0.01", "", long], { as: text }),
      atStep(5, strings("raw", ["x"])),
    ],
  });

  assert.deepEqual(column(await server.list("texts"), "texts"), [
    ["# lr\n0.01", "", long].map((each, step) => ({ step, time: T0 + step, text: each })),
    [{ step: 5, time: T0 + 5, text: "x" }],
  ]);
});

test("a table of strings keeps its shape", async (t) => {
  const cells = ["lr", "0.01", "", "adam"];
  const server = await serveLogs(t, {
    ".": atStep(0, strings("config", cells, { shape: [2, 2] })),
  });
  const [table] = (await server.one("texts")).texts;

  assertHas(table, { shape: [2, 2], strings: cells, text: "lr\n0.01\n\nadam" });
});

test("a step with several images has an entry for each, with its own bytes", async (t) => {
  const batch = strings("samples", ["16", "9", "first", "second"], { plugin: "images" });
  const server = await serveLogs(t, {
    ".": [atStep(1, image("samples", "old")), atStep(2, batch)],
  });
  const served = [];

  for (const { url, ...entry } of (await server.one("images")).images) {
    served.push({ ...entry, bytes: await (await server.request(url)).text() });
  }
  assert.deepEqual(served, [
    { step: 1, time: T0 + 1, sample: 0, width: 4, height: 3, bytes: "old" },
    { step: 2, time: T0 + 2, sample: 0, width: 16, height: 9, bytes: "first" },
    { step: 2, time: T0 + 2, sample: 1, width: 16, height: 9, bytes: "second" },
  ]);
});

test("only formats that cannot hold a script are served under an image type", async (t) => {
  const files = [
    ["image/png", "\x89PNG\r\n\x1a\n\0\0\xff"],
    ["image/jpeg", "\xff\xd8\xff\xe0\0"],
    ["image/gif", "GIF89a\0"],
    ["image/webp", "RIFF\0\0\0\0WEBPVP8 "],
    ["image/bmp", "BM:\0\0\0\0\0\0\x006\0\0\0(\0\0\0"],
    ["application/octet-stream", "BM<html><script>alert(1)</script>"],
    ["application/octet-stream", "<html>  WEBP<script>alert(1)</script>"],
    ["application/octet-stream", '<svg xmlns="http://www.w3.org/2000/svg"><script/></svg>'],
    ["application/octet-stream", ""],
  ].map(([type, bytes]) => [type, Buffer.from(bytes, "latin1")]);
  const server = await serveLogs(t, { ".": curve("samples", column(files, 1), { as: image }) });
  const urls = column((await server.one("images")).images, "url");

  assert.deepEqual(await Promise.all(urls.map((url) => download(server, url))), files);
});

test("an image's URL stays good after a resume supersedes it", async (t) => {
  const server = await serveLogs(t, { ".": curve("samples", ["old"], { as: image }) }, NO_POLL);
  const firstUrl = async () => (await server.one("images")).images[0].url;
  const bytesAt = async (url) => (await server.request(url)).text();
  const oldUrl = await firstUrl();

  server.write({ "tfevents.2": curve("samples", ["new"], { as: image, time: T0 + 100 }) });
  await eventually(async () => bytesAt(await firstUrl()), "new");
  assert.equal(await bytesAt(oldUrl), "old");
});

test("an image that is not there is a 404, and an incomplete URL a 400", async (t) => {
  const server = await serveLogs(t, { ".": atStep(0, image("samples", "GIF89a")) });
  const route = (await server.one("images")).images[0].url.replace("api/", "");

  for (const wrong of [
    `${route}1`,
    route.replace(/id=.*/, "id=x"),
    route.replace(/id=.*/, "id="),
  ]) {
    assert.match((await server.get(wrong, 404)).error, /no image/);
  }
  assert.match((await server.get("image?run=.&tag=samples", 400)).error, /"id"/);
});

test("texts and images can be thinned and ranged", async (t) => {
  const labels = range(9).map(String);
  const server = await serveLogs(t, {
    ".": [curve("a", labels, { as: text }), curve("b", labels, { as: image })],
  });

  for (const route of ["texts", "images"]) {
    const steps = async (query) => column((await server.one(`${route}?${query}`))[route], "step");
    assert.deepEqual(await steps("steps=3"), [0, 4, 8]);
    assert.deepEqual(await steps("last=2&to=5"), [4, 5]);
    assert.deepEqual(await steps("x=relative&from=7"), [7, 8]);
  }
});
