// The words of a saved figure.

import assert from "node:assert/strict";
import { test } from "node:test";
import { commonName, legendKeys, wrapText } from "../../web/src/model/legend.js";

test("several runs with several lines get keys for colours and for dashes", () => {
  const linesOf = (name) => ["train", "val"].map((label, dash) => ({ run: { name }, label, dash }));
  const keys = (lines) => legendKeys(lines, String).map(({ text, dash }) => `${text} ${dash}`);

  assert.deepEqual(keys(linesOf("a")), ["a: train 0", "a: val 1"]);
  assert.deepEqual(keys([...linesOf("a"), ...linesOf("b")]), ["a 0", "b 0", "train 0", "val 1"]);

  const odd = { run: { name: "b" }, label: "step 5", dash: 0 };
  assert.deepEqual(keys([...linesOf("a"), odd]), ["a: train 0", "a: val 1", "b: step 5 0"]);
});

test("text is broken into lines, and none of it is lost", () => {
  const wrap = (text) => wrapText(text, (line) => line.length <= 8);

  assert.deepEqual(wrap("runs/adam lr 0.01"), ["runs/", "adam lr", "0.01"]);
  assert.deepEqual(wrap("abcdefghijk"), ["abcdefgh", "ijk"]);
  assert.deepEqual(wrap(""), []);
});

test("an axis is named after what its tags share", () => {
  const lists = [
    ["loss/train", "loss/train"],
    ["loss/train", "val_loss"],
    ["lr", "loss"],
  ];
  assert.deepEqual(lists.map(commonName), ["loss/train", "loss", "Value"]);
});
