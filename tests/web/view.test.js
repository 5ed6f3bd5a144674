// The view's form in the URL.

import assert from "node:assert/strict";
import { test } from "node:test";
import { formatView, parseView } from "../../web/src/state/view.js";

test("the default view is an empty fragment", () => {
  assert.equal(formatView(parseView("")), "");
});

test("a view survives a URL, whatever its names hold", () => {
  const view = {
    tab: "compare",
    run: ["a&b=c #1", null, "<é>/100%2F+"],
    filter: "lr=0.1",
    group: "name:(.+)_seed\\d",
    search: "loss|acc",
    x: "time",
    xtag: "train/tokens",
    xscale: "log",
    y: "log",
    scale: new Map([["scalar:a", "linear"]]),
    range: new Map([
      ["scalar:a", [-1e-9, 2.5]],
      ["scalar:b", [0, Infinity]],
      ["scalar:c", [-Infinity, 1]],
    ]),
    band: "error",
    colour: new Map([["lr = 0.1: a", "00aaFF"]]),
    clip: "off",
    smooth: 0.95,
    histograms: "bands",
    layers: "a/train",
    sort: "-last:a/b",
    rank: "val/mAP",
    rank_at: "best",
    hparams: "all",
    diff: ["a", "b&c"],
    text: "raw",
    chart: ["scalar:a\nb"],
    opened: ["scalars:time"],
    pin: ["scalar:a"],
    closed: ["scalars:", "histograms:a/b"],
    report: ["."],
    zoom: new Map([["scalar:x:1..2\ny", [-5, 1700000000.25]]]),
    step: new Map([["image:a", 0]]),
    open: "tensor:w",
    of: "a",
    at: 0,
  };
  assert.deepEqual(parseView(new URL(`http://localhost/#${formatView(view)}`).hash), view);
});

test("choosing no runs differs from making no choice", () => {
  assert.equal(parseView("").run, null);
  assert.deepEqual(parseView(formatView({ ...parseView(""), run: [] })).run, [null]);
});

test("malformed parts are left out", () => {
  const endless = "9".repeat(400);
  const view = parseView(`#zoom=9..1:a&zoom=x&zoom=1..${endless}:b&run=a&run=a&what=%`);
  assert.equal(view.zoom.size, 0);
  assert.deepEqual(view.run, ["a", null]);
  assert.deepEqual(parseView("#scale=up:a&range=2..2:a&colour=red:a&band=wide"), parseView(""));
  assert.deepEqual(parseView("#x=y&smooth=-1&at=x&step=:a&tab=constructor"), parseView(""));
});
