// The wording of verdicts, and the folding of findings.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  bareMessage,
  describeActivity,
  describeProgress,
  describeTab,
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

const trial = (state, facts) => ({
  state,
  findings: [],
  notes: [],
  runs: [{}],
  progress: {},
  ...facts,
});
const noted = trial("ok", { notes: [{ kind: "overfit" }] });

test("the worst state makes the headline", () => {
  const headline = (...states) => summarize(states.map((state) => trial(state))).headline;

  assert.equal(headline("ok", "ok"), "No problems found");
  assert.equal(headline("ok", "warning"), "1 of 2 runs has warnings");
  assert.equal(headline("warning", "diverged", "ok"), "1 of 3 runs diverged");
  assert.equal(headline("diverged"), "The run diverged");
});

test("a crash goes before a warning, and an outcome is no silence", () => {
  const crashed = trial("warning", {
    findings: [{ kind: "crashed" }],
    outcome: { kind: "failed" },
  });

  assert.deepEqual(summarize([trial("warning"), crashed]), {
    tone: "crashed",
    headline: "1 of 2 runs crashed",
    detail: "1 with warnings · 1 quiet · 1 ended",
  });
});

test("a note takes the green tick away, and is counted under a worse headline", () => {
  assert.deepEqual(summarize([noted, trial("ok")]), {
    tone: "noted",
    headline: "1 of 2 runs is worth a look",
    detail: "2 quiet",
  });
  assert.equal(summarize([noted, trial("diverged")]).detail, "1 with notes · 2 quiet");
});

test("the headline counts trials where they are not the runs", () => {
  const keras = trial("diverged", { runs: [{}, {}] });
  assert.equal(summarize([keras, noted]).headline, "1 of 2 trials diverged");
});

test("the time left of a sweep is its slowest run's, if all are known", () => {
  const detail = (...etas) =>
    summarize(etas.map((eta_seconds) => trial("ok", { active: true, progress: { eta_seconds } })))
      .detail;

  assert.equal(detail(30, 4000), "2 active · up to 1h 7m left");
  assert.equal(detail(30, null), "2 active");
});

test("only an active run has a speed and a time left", () => {
  const progress = { total_steps: 2000, steps_per_second: 0.25, eta_seconds: 41.2 };
  const words = (active) => Object.values(describeProgress({ active, last_step: 1990, progress }));

  assert.deepEqual(words(true), ["step 1,990 of 2k", "4 s/step", "42s left"]);
  assert.deepEqual(words(false), ["step 1,990 of 2k", "", ""]);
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

test("a message does not repeat its kind", () => {
  assert.equal(bareMessage({ kind: "exploding", message: "exploding: 900" }), "900");
  assert.equal(bareMessage(finding("loss", 1)), "NaN");
});
