// The wording of verdicts, and the folding of findings.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  describeActivity,
  describeTab,
  leadFinding,
  pickFindings,
  summarize,
} from "../../web/src/model/verdict.js";

const finding = (tag, step) => ({
  kind: "nonfinite",
  severity: "error",
  tag,
  step,
  message: "NaN",
});

test("the worst state makes the headline", () => {
  const headline = (...states) => summarize(states.map((state) => ({ state }))).headline;

  assert.equal(headline("ok", "ok"), "No non-finite values seen");
  assert.equal(headline("ok", "warning"), "1 of 2 runs has warnings");
  assert.equal(headline("warning", "diverged", "ok"), "1 of 3 runs diverged");
  assert.equal(headline("diverged"), "The run diverged");
});

test("a run is active or quiet, and nothing more is claimed", () => {
  assert.equal(describeActivity({ active: true, last_time: 997 }, 1000), "active 3 s ago");
  assert.equal(describeActivity({ active: false, last_time: 280 }, 1000), "quiet for 12 min");
  assert.equal(describeActivity({ active: false, last_time: 9000 }, 1000), "quiet");
  assert.equal(describeActivity({ active: false, last_time: null, last_step: 5 }, 1000), "quiet");
  assert.equal(describeActivity({ last_time: null, last_step: null }, 1000), "nothing logged");
});

const early = { ...finding("blip", 3), severity: "warning" };
const victims = Array.from({ length: 500 }, (_, i) => finding(`layer${i}`, 64));
const findings = [early, finding("head", 64), ...victims, finding("loss", 68)];

test("what broke first leads, with the tags of the same step", () => {
  const { lead, others } = leadFinding({ first: finding("head", 64), findings });
  assert.deepEqual([lead.tag, others.length], ["head", 500]);
  assert.equal(leadFinding({ first: null, findings }).lead, early);
});

test("500 tags that break at once do not crowd out a later one", () => {
  assert.deepEqual(
    pickFindings(findings, 3).map(({ tag }) => tag),
    ["head", "layer0", "loss"],
  );
});

test("the tab names one diverged run, and counts more", () => {
  assert.equal(describeTab([], false, []), "");
  assert.equal(describeTab([{ name: "." }], false, ["logs/a"]), "Diverged: a");
  assert.equal(describeTab([{}, {}], true, []), "Diverged: 2 runs · Offline");
});
