// The short names of trials.

import assert from "node:assert/strict";
import { test } from "node:test";
import { labelOf } from "../../web/src/model/labels.js";

function labels(names, hparamsOf = () => ({})) {
  const runs = new Map(
    names.map((name, i) => [name, { trial: name, hparams: hparamsOf(i, name) }]),
  );
  return names.map((name) => labelOf({ runs, status: null }, name));
}

const dated = (folder, time) => `${folder}runs/Mar14_17-${time}_gpu-node-17.cluster.example`;

test("long names keep the words that differ, and short ones are left alone", () => {
  const rates = ["1e-3", "5e-5"].map((lr, i) =>
    dated(`bert-base-uncased-lr${lr}-finetuned/`, `0${i}-00`),
  );

  assert.deepEqual(labels(rates), ["…lr1e-3", "…lr5e-5"]);
  assert.deepEqual(labels([...rates, "base"]), ["bert…lr1e-3", "bert…lr5e-5", "base"]);
  assert.deepEqual(labels(["resnet_seed1", "resnet_seed2"]), ["resnet_seed1", "resnet_seed2"]);
});

test("folders that differ only by their dates go by the settings that differ, or else by those", () => {
  const names = ["01-00", "02-00"].map((time) => dated("out/", time));

  assert.deepEqual(
    labels(names, (i, name) => ({ lr: i, epochs: 3, logging_dir: name })),
    ["lr=0", "lr=1"],
  );
  assert.deepEqual(labels(names), ["…Mar14_17-01-00", "…Mar14_17-02-00"]);
});

test("no two trials get one name", () => {
  for (const names of [
    ["experiment_with_first_second", "experiment_with_second_first"],
    ["out", dated("out/", "01-00")],
  ]) {
    assert.deepEqual(labels(names), names);
  }
});
