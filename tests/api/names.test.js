// Names hold any bytes. They must come out as valid text, and work when they are sent back.

import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { assertHas, column } from "../support/checks.js";
import { scalar } from "../support/events.js";
import { logFolder, onTerminal } from "../support/command.js";
import { serve, serveLogs } from "../support/logs.js";
import { tempFolder } from "../support/server.js";
import { T0, atStep, curve, image, text } from "../support/values.js";

const latin1 = (string) => Buffer.from(string, "latin1");

const VALID = [
  ...["", " ", "a b+c", "a&b=c#d?", "100%41", "[a]*?", "back\\slash", 'say "hi"', "two\nlines"],
  ...["</script><img src=x>", "nul\0a", "nul\0b", "\x1b[31m\x7f", "损失/é😀", "x".repeat(5000)],
];

/** Each name as it is logged, and as it appears. */
const NAMES = [
  ...VALID.map((name) => [name, name]),
  [latin1("bad\xff"), "bad\\xff"],
  [latin1("cut\xe6\x8d"), "cut\\xe6\\x8d"],
  [latin1("overlong\xc0\x80"), "overlong\\xc0\\x80"],
  [latin1("surrogate\xed\xa0\x80"), "surrogate\\xed\\xa0\\x80"],
];

const query = (parameters) => new URLSearchParams(parameters);

test("any tag can be asked for as it appears", async (t) => {
  const server = await serveLogs(t, { ".": NAMES.map(([tag], index) => curve(tag, [index])) });
  const listed = column(await server.list("tags"), "tag");

  assert.deepEqual(listed.sort(), column(NAMES, 1).sort());
  for (const [index, [, tag]] of NAMES.entries()) {
    const series = await server.one(`scalars?${query({ tag })}`);
    assert.deepEqual([series.tag, series.points.value], [tag, [index]]);
  }
});

test("odd bytes come through findings, notices, texts and image URLs", async (t) => {
  const records = NAMES.map(([name], index) =>
    atStep(0, scalar(name, NaN), text(name, name), image(name, `image ${index}`)),
  );
  const server = await serveLogs(t, { "a b&c%+é": [...records, curve(latin1("bad\xff"), [1])] });
  const { findings } = await server.one("health");

  assert.deepEqual(column(findings, "tag"), column(NAMES, 1));
  assert.match((await server.one("runs")).notices[0].message, /"bad\\xff"/);
  for (const [index, [, tag]] of NAMES.entries()) {
    const { texts } = await server.one(`texts?${query({ tag })}`);
    const { images } = await server.one(`images?${query({ tag })}`);
    assert.equal(texts[0].text, tag);
    assert.equal(await (await server.request(images[0].url)).text(), `image ${index}`);
  }
});

test("two tags that appear alike lose no point to each other", async (t) => {
  const server = await serveLogs(t, {
    ".": [curve(latin1("\xff"), [1, 2]), curve("\\xff", [3, 4], { time: T0 + 10 })],
  });

  assert.deepEqual((await server.values())["."].sort(), [1, 2, 3, 4]);
  assertHas(await server.one("runs"), { restarts: [] });
});

test("a folder whose name is not UTF-8 is a run like any other", async (t) => {
  const root = tempFolder(t);
  const below = (path) => Buffer.concat([Buffer.from(root), latin1(path)]);
  mkdirSync(below("/caf\xe9"));
  writeFileSync(below("/caf\xe9/tfevents\xff"), curve("loss", [1]));
  const server = await serve(t, [root]);

  assertHas(await server.one(`series?${query({ run: "caf\\xe9" })}`), { run: "caf\\xe9", last: 1 });
});

test("an error repeats odd bytes as valid text", async (t) => {
  const server = await serveLogs(t, { ".": curve("loss", [1]) });

  assert.ok((await server.get("series?tag=%ff%00%22", 404)).error.includes('\\xff\0"'));
  assert.ok((await server.get("series?%fe=1", 400)).error.includes("\\xfe"));
  assert.ok((await server.get("%fd", 404)).error.includes("\\xfd"));
});

test("a pattern's ? and […] each stand for a character, not a byte", async (t) => {
  const server = await serveLogs(t, { ".": ["β1", "ε1", "b1"].map((tag) => curve(tag, [1])) });
  const tags = async (tag_glob) => column(await server.list(`tags?${query({ tag_glob })}`), "tag");

  assert.deepEqual(await tags("?1"), ["b1", "β1", "ε1"]);
  assert.deepEqual(await tags("[αβ]1"), ["β1"]);
});

test("a terminal is shown the controls in a name, whatever prints them", async (t) => {
  const root = logFolder(t, { a: curve("loss\x1b]0;title\x07\x9b2J", [NaN]) });
  const commands = [
    ["get", root, "/api/scalars?format=csv"],
    ["get", root, "/metrics?run=a"],
    ["check", root, "--json"],
    ["status", root, "--json"],
  ];

  for (const command of commands) {
    assert.match(await onTerminal(t, command), /loss\\u001b\]0;title\\u0007\\u009b2J/);
  }
});

test("CSV quotes what would split a row, and defuses formulas", async (t) => {
  const cells = [
    ["a,b", '"a,b"'],
    ['say "hi"', '"say ""hi"""'],
    ["two\nlines", '"two\nlines"'],
    ["=1+1", "'=1+1"],
    ["+x", "'+x"],
    ["-x", "'-x"],
    ["@x", "'@x"],
    ["=SUM(1,2)", `"'=SUM(1,2)"`],
    [" =1+1", "' =1+1"],
    ["\n=1+1", `"'\n=1+1"`],
    ["a;=1+1", '"a;=1+1"'],
    ["a=b", "a=b"],
    ["nul\0", "nul\\x00"],
    [latin1("bad\xff"), "bad\\xff"],
  ];
  const server = await serveLogs(t, { "=run": cells.map(([tag]) => curve(tag, [-1])) });
  const csv = await server.text("scalars?format=csv");

  for (const [, cell] of cells) {
    assert.ok(csv.includes(`\n'=run,${cell},0,${T0},-1\n`), `${cell} in ${csv}`);
  }
});
