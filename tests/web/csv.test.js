// The CSV that the page writes.

import assert from "node:assert/strict";
import { test } from "node:test";
import { csvCell, histogramCsv } from "../../web/src/model/csv.js";

test("a name that a spreadsheet would take for a formula gets an apostrophe", () => {
  const names = ["=1", "+1", "-1", "@a", "  =1", "\n -1", "\ta", "\ra"];
  const cells = ["'=1", "'+1", "'-1", "'@a", "'  =1", `"'\n -1"`, `"'\ta"`, `"'\ra"`];
  assert.deepEqual(names.map(csvCell), cells);
});

test("a name that holds a separator is quoted", () => {
  const names = ["a;=1+1", "a,b", "a\tb", "\na", " \ta", 'a"b'];
  const cells = ['"a;=1+1"', '"a,b"', '"a\tb"', '"\na"', '" \ta"', '"a""b"'];
  assert.deepEqual(names.map(csvCell), cells);
});

test("other names stay as they are, but for a NUL, which is spelled out", () => {
  assert.deepEqual(["", " a", "a=1", "é/b", "a\0b"].map(csvCell), [
    "",
    " a",
    "a=1",
    "é/b",
    "a\\x00b",
  ]);
});

test("a histogram's CSV keeps every step, and no name in it is a formula", () => {
  const points = [
    { step: 0, time: 5, edges: [0, 1], counts: [3], has_nonfinite: false },
    { step: 1, time: 6, edges: [], counts: [], has_nonfinite: true },
    { step: 2, error: "gone" },
  ];

  assert.deepEqual(histogramCsv("=1+1", 'a,"b', points).split("\n").slice(1), [
    `'=1+1,"a,""b",0,5,0,1,3,false`,
    `'=1+1,"a,""b",1,6,,,,true`,
    `'=1+1,"a,""b",2,,,,,`,
    "",
  ]);
});
