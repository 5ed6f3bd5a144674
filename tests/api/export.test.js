// `tailboard export` as a command: its files, its messages and its failures.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { chmodSync, lstatSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { column, range } from "../support/checks.js";
import { exportPage, exportTo } from "../support/export.js";
import { serve, writeLogs } from "../support/logs.js";
import { binary, fixture, tempFolder } from "../support/server.js";
import { atStep, curve, text } from "../support/values.js";

const LOGS = fixture("torch-diverges");

const run = (args, options) =>
  spawnSync(binary, ["export", ...args], { encoding: "utf8", ...options });

function assertRefused({ status, stdout, stderr }, message) {
  assert.match(stderr, /^tailboard: .*\n$/);
  assert.match(stderr, message);
  assert.deepEqual({ status, stdout }, { status: 2, stdout: "" });
}

test("a .csv file is the API's CSV, byte for byte", async (t) => {
  const server = await serve(t, [fixture()]);
  const { path, notes } = exportTo(t, "all.CSV", [fixture()]);

  assert.equal(readFileSync(path, "utf8"), await server.text("scalars?format=csv"));
  assert.equal(notes, "");
});

test("--output names the file too, and the options for reading apply", (t) => {
  const root = writeLogs(tempFolder(t), { a: curve("loss", [1]), b: curve("loss", [2]) });
  const cwd = tempFolder(t);

  assert.equal(run([root, "--exclude", "a", "--output=b.csv"], { cwd }).status, 0);
  assert.deepEqual(readdirSync(cwd), ["b.csv"]);
  assert.match(
    readFileSync(join(cwd, "b.csv"), "utf8"),
    /^run,tag,step,time,value\nb,loss,.*,2\n$/,
  );
});

test("bad usage, missing logs and impossible files are status 2, and leave nothing", (t) => {
  const [cwd, empty] = [tempFolder(t), tempFolder(t)];
  const blank = writeLogs(tempFolder(t), { run: [] });
  mkdirSync(join(cwd, "folder.html"));

  for (const [args, message] of [
    [[LOGS], /export needs logs and a file/],
    [["-o", "a.html"], /export needs logs and a file/],
    [[LOGS, "-o"], /-o needs a value/],
    [[LOGS, "-o", "a.json"], /a\.json: its name must end in \.html or \.csv/],
    [[LOGS, "-o", "html"], /must end in/],
    [[empty, "-o", "a.html"], /no event files or text logs in/],
    [[blank, "-o", "a.csv"], /no event could be read/],
    [[LOGS, "absent", "-o", "a.csv"], /absent does not exist/],
    [[LOGS, "-o", "absent/a.html"], /cannot write absent\/a\.html: No such file/],
    [[LOGS, "-o", "folder.html"], /not a regular file/],
  ]) {
    assertRefused(run(args, { cwd }), message);
  }
  assert.deepEqual(readdirSync(cwd), ["folder.html"]);
});

for (const name of ["old.html", "old.csv"]) {
  test(`a write that fails halfway leaves ${name} as it was`, (t) => {
    const cwd = tempFolder(t);
    const root = writeLogs(tempFolder(t), { a: curve("loss", range(2000)) });
    const limited = ["-c", 'ulimit -f 8 && exec "$@"', "sh", binary, "export", root, "-o", name];
    writeFileSync(join(cwd, name), "precious");

    assertRefused(spawnSync("sh", limited, { cwd, encoding: "utf8" }), /cannot write old.*large/);
    assert.deepEqual(readdirSync(cwd), [name]);
    assert.equal(readFileSync(join(cwd, name), "utf8"), "precious");
  });
}

test("a replaced file keeps its permissions and its links, and a new one follows the umask", (t) => {
  const cwd = tempFolder(t);
  const mode = (name) => statSync(join(cwd, name)).mode & 0o777;
  writeFileSync(join(cwd, "usual"), "");
  writeFileSync(join(cwd, "private"), "");
  chmodSync(join(cwd, "private"), 0o640);
  symlinkSync("private", join(cwd, "link.csv"));

  assert.equal(run([LOGS, "-o", "link.csv"], { cwd }).status, 0);
  assert.equal(run([LOGS, "-o", "new.csv"], { cwd }).status, 0);

  assert.ok(lstatSync(join(cwd, "link.csv")).isSymbolicLink());
  assert.match(readFileSync(join(cwd, "private"), "utf8"), /^run,tag/);
  assert.deepEqual([mode("private"), mode("new.csv")], [0o640, mode("usual")]);
});

test("names and text reach a page only as data, whatever they hold", async (t) => {
  const odd = "</script><!--include app.js-->&amp;\0é?marker";
  const folder = "<b>marker&=+%41";
  const root = writeLogs(tempFolder(t), {
    [folder]: [curve(odd, [1, 2]), atStep(0, text("note", odd))],
  });
  const { api, html } = await exportPage(t, [root]);

  assert.match(html, /markdown-it/);
  assert.doesNotMatch(html, /\?marker|<b>marker/);
  assert.deepEqual(
    (await api.scalars({ runs: [folder], tag: odd, buckets: 9 }))[0].buckets.max,
    [1, 2],
  );
  assert.deepEqual(
    column(await api.media({ runs: [folder], tag: "note", kind: "text", step: 0 }), "text"),
    [odd],
  );
});

test("a page with no text goes without the Markdown parser", async (t) => {
  const { html } = await exportPage(t, [writeLogs(tempFolder(t), { a: curve("loss", [1]) })]);
  assert.doesNotMatch(html, /markdown-it/);
});

test("the server offers neither the template of a page nor its stand-in", async (t) => {
  const server = await serve(t, [LOGS]);

  assert.equal((await server.request("snapshot.html")).status, 404);
  assert.doesNotMatch(await (await server.request("app.js")).text(), /DecompressionStream/);
});
