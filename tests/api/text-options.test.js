// Asking for text logs by name, turning the search off, and the commands that read them once.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertHas } from "../support/checks.js";
import { logFolder, run } from "../support/command.js";
import { scalar, summaryRecord } from "../support/events.js";
import { exportPage, exportTo } from "../support/export.js";
import { writeLogs } from "../support/logs.js";
import { binary, until } from "../support/server.js";
import { textCases } from "../support/text-cases.js";
import { curves, lines, lossTable, remarks, writeText, saved } from "../support/texts.js";
import { curve, text } from "../support/values.js";

const [TABLE, FROM_TABLE] = [lossTable(3, 2), { loss: "1:3 2:2" }];
const [NUMBERS, FROM_NUMBERS] = [lines("x,y", "1,5", "2,6"), { x: "0:1 1:2", y: "0:5 1:6" }];

const { reads } = textCases("--include", ["--include", "*.dat", "--include=*/wanted/*"]);

reads(
  "it reads what is no log by its names",
  { "a.dat": NUMBERS, "b.csv": NUMBERS },
  { ".": FROM_NUMBERS },
);
reads("it matches paths too", { "wanted/a.md": TABLE }, { wanted: FROM_TABLE });
reads("it reads in hidden folders", { ".cache/a.dat": TABLE }, { ".cache": FROM_TABLE });

reads(
  "beside event files, the file is a run of its own",
  { ".": curve("loss", [9]), "a.dat": TABLE, "b.csv": TABLE },
  { ".": { loss: "0:9" }, a: FROM_TABLE },
);

reads("it says why a file gives nothing", { "a.dat": "Dear diary\n" }, { ".": {} }, [
  /^a.dat has no table, JSON or console lines/,
]);

/** Answers as a server on these arguments would, through `tailboard get`. */
function once(...args) {
  async function list(route) {
    const { stdout, stderr } = await run(["get", ...args, `/api/${route}`]);
    assert.ok(stdout, stderr);
    return Object.values(JSON.parse(stdout)).find(Array.isArray);
  }
  return { list };
}

test("--no-text-logs turns off the search, but not --include", async (t) => {
  const root = logFolder(t, { "a/log.csv": TABLE, "b/log.dat": TABLE });
  const off = await run(["check", root, "--no-text-logs"]);

  assert.match(off.stderr, /no event files in/);
  assert.deepEqual(await curves(once(root, "--no-text-logs", "--include", "*.dat")), {
    b: FROM_TABLE,
  });
});

test("a file on the command line is read, whatever it is and lies beside", async (t) => {
  const root = logFolder(t, { ".": curve("loss", [9]), "a.md": NUMBERS });
  assert.deepEqual(await curves(once(join(root, "a.md"), "--no-text-logs")), { ".": FROM_NUMBERS });
});

test("several files are a run each, and those with no numbers are passed over", async (t) => {
  const files = { "a.csv": TABLE, "b.csv": TABLE, "notes.txt": "Dear diary\n" };
  const root = logFolder(t, files);
  const paths = Object.keys(files).map((name) => join(root, name));

  assert.deepEqual(await curves(once(...paths)), { a: FROM_TABLE, b: FROM_TABLE });
});

test("a file that is given beside its own folder is read once", async (t) => {
  const root = logFolder(t, { "a.csv": TABLE });
  assert.deepEqual(await curves(once(root, join(root, "a.csv"))), { ".": FROM_TABLE });
});

test("a lone text that is no log says so, and is no damaged event file", async (t) => {
  const root = logFolder(t, { "notes.txt": "Dear diary, the training went well today.\n" });
  const [notice, ...others] = await remarks(once(join(root, "notes.txt")));

  assert.match(notice, /^notes.txt has no table, JSON or console lines/);
  assert.deepEqual(others, []);
});

test("a lone event file is not taken for the text that it holds", async (t) => {
  const record = summaryRecord(0, [text("table", `\n${lossTable(...Array(200).fill(1))}`)]);
  const root = logFolder(t, {
    renamed: saved(Buffer.concat([record, summaryRecord(4, [scalar("x", 9)])])),
  });

  assert.deepEqual(await curves(once(join(root, "renamed"))), { ".": { x: "4:9" } });
});

test("export has a text log's points, as a table and as a page", async (t) => {
  const root = logFolder(t, { "a/log.csv": TABLE });
  const table = readFileSync(exportTo(t, "all.csv", [root]).path, "utf8");
  const { api } = await exportPage(t, [root]);

  assert.equal(table, lines("run,tag,step,time,value", "a,loss,1,0,3", "a,loss,2,0,2"));
  assertHas((await api.summaries({ runs: ["a"] }))[0], { tag: "loss", count: 2 });
});

/** A request for the scalars, by a client that has the reply `before`. */
function cgi(root, before, options = "") {
  const env = {
    GATEWAY_INTERFACE: "CGI/1.1",
    REQUEST_METHOD: "GET",
    SCRIPT_NAME: "/tailboard",
    PATH_INFO: "/api/scalars",
    TAILBOARD_LOGDIR: root,
    TAILBOARD_OPTIONS: options,
    HTTP_IF_NONE_MATCH: before?.etag,
  };
  const [head, body] = spawnSync(binary, { env, encoding: "utf8" }).stdout.split("\r\n\r\n");

  return {
    etag: /^ETag: (.*)/m.exec(head)[1],
    values: /^Status: 304/.test(head) ? "unchanged" : JSON.parse(body).series[0].points.value,
  };
}

test("CGI's ETag changes with a text log, and only then", (t) => {
  const root = logFolder(t, { "log.csv": TABLE });
  const first = cgi(root);

  assert.deepEqual(first.values, [3, 2]);
  assert.equal(cgi(root, first).values, "unchanged");
  writeLogs(root, { "log.csv": lossTable(3, 2, 1) });
  assert.deepEqual(cgi(root, first).values, [3, 2, 1]);
});

test("it also changes when a last line begins to count", async (t) => {
  const root = logFolder(t, {});
  writeText(join(root, "log.csv"), "step,timestamp,loss\n1,1.7e9,3\n2,1.7e9,2\n3,1.7e9,1");

  const first = cgi(root, undefined, "--quiet-after 500ms");
  await until(
    () => first.values.length === 3 || cgi(root, first, "--quiet-after 500ms").values.length === 3,
  );
  assert.deepEqual(cgi(root, undefined, "--quiet-after 500ms").values, [3, 2, 1]);
});
