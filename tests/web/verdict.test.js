// The wording of verdicts, and the folding of findings.

import assert from "node:assert/strict";
import { test } from "node:test";
import { describeActivity, foldFindings, summarize } from "../../web/src/model/verdict.js";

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

test("tags that break at one step fold together, behind what broke first", () => {
  const early = { ...finding("blip", 3), severity: "warning" };
  const victims = Array.from({ length: 500 }, (_, i) => finding(`layer${i}`, 68));
  const moments = foldFindings({
    first: finding("head", 64),
    findings: [early, finding("head", 64), ...victims],
  });

  assert.deepEqual(
    moments.map(({ lead, others, first }) => [lead.tag, others.length, first]),
    [
      ["head", 0, true],
      ["blip", 0, false],
      ["layer0", 499, false],
    ],
  );
});
