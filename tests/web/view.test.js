// The view's form in the URL.

import assert from "node:assert/strict";
import { test } from "node:test";
import { formatView, parseView } from "../../web/src/state/view.js";

test("the default view is an empty fragment", () => {
  assert.equal(formatView(parseView("")), "");
});

test("a view survives a URL, whatever its names hold", () => {
  const view = {
    runs: ["a&b=c #1", null, "<é>/100%2F+"],
    runFilter: "lr=0.1",
    closed: ["scalars:", "histograms:a/b"],
    zooms: new Map([["scalar:x:1..2\ny", [-5, 1e9]]]),
  };
  assert.deepEqual(parseView(new URL(`http://localhost/#${formatView(view)}`).hash), view);
});

test("choosing no runs differs from making no choice", () => {
  assert.equal(parseView("").runs, null);
  assert.deepEqual(parseView(formatView({ ...parseView(""), runs: [] })).runs, [null]);
});

test("malformed parts are left out", () => {
  const endless = "9".repeat(400);
  const view = parseView(`#zoom=9..1:a&zoom=x&zoom=1..${endless}:b&run=a&run=a&what=%`);
  assert.equal(view.zooms.size, 0);
  assert.deepEqual(view.runs, ["a", null]);
});
