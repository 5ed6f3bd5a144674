// What the machine's samples in a job's record add to a slowdown or a crash.

import assert from "node:assert/strict";
import { sharedServer } from "../support/cases.js";
import { assertHas, column } from "../support/checks.js";
import { scalar, summaryRecord } from "../support/events.js";
import { learning, paced, ramp, repeat, spliced } from "../support/training.js";
import { T0, curve, text } from "../support/values.js";

const testOn = sharedServer("the machine as evidence");

const RECORD = "events.out.tfevents.1.host.1.tailboard-run";
const SLOWS_AT_200_S = paced("loss", learning(300), spliced(repeat(300, 1), 200, repeat(100, 2)));
const ENDS_AT_300_S = curve("loss", learning(300));
const KILLED = { kind: "killed", signal: 9 };
const FAILED = { kind: "failed", exit_code: 1 };
const GROWING = ramp(31, 1e9, 4e9);

/** A run, and in the folder above it a record with a sample every 10 s. */
function logsOf(training, gauges, ending) {
  const note = (tag, members, time) =>
    summaryRecord(
      0,
      [text(`_tailboard_/${tag}`, JSON.stringify({ version: 1, ...members }))],
      time,
    );
  const samples = Object.entries(gauges).flatMap(([tag, values]) =>
    values.map((value, i) => summaryRecord(i, [scalar(`system/${tag}`, value)], T0 + 10 * i)),
  );
  const runs = { a: Buffer.concat([training].flat()).length };
  const end = ending ? [note("outcome", { ...ending, runs }, T0 + 305)] : [];

  return { a: training, [RECORD]: [note("job", {}, T0), ...samples, ...end] };
}

function check(kind, behaviour, logs, messages, advice) {
  testOn(behaviour, logs, async (view) => {
    const found = (await view.verdicts()).find((each) => each.kind === kind && each.run === "a");

    assert.deepEqual(column(found.evidence, "message"), messages);
    assert.match(found.advice ?? "", advice);
    for (const each of found.evidence) {
      assertHas(each, { run: ".", step: found.step ?? 299 });
    }
  });
}

const slowdown = (behaviour, gauges, messages = [], advice = /another job/) =>
  check("slowdown", behaviour, logsOf(SLOWS_AT_200_S, gauges), messages, advice);
const crash = (behaviour, ending, gauges, messages = [], advice = /^$/) =>
  check("crashed", behaviour, logsOf(ENDS_AT_300_S, gauges, ending), messages, advice);

const changingAt = (sample, from, to) => [...repeat(sample, from), ...repeat(40 - sample, to)];

slowdown(
  "a slowdown that began in the heat says so",
  { temperature_c: changingAt(19, 60, 85), throttled: changingAt(20, 0, 1) },
  ["the machine was hot, at 85 °C", "the machine was throttled"],
  /cool/,
);
slowdown(
  "throttling with no heat points to the power supply",
  { temperature_c: repeat(40, 79.9), throttled: changingAt(20, 0, 1) },
  ["the machine was throttled"],
  /power supply/,
);
slowdown(
  "the hottest GPU is named",
  { "gpu0/temperature_c": repeat(40, 80), "gpu1/temperature_c": repeat(40, 88) },
  ["GPU 1 was hot, at 88 °C"],
  /GPU's fans/,
);
slowdown("heat that came later is no evidence", { temperature_c: changingAt(30, 60, 85) });
slowdown("heat that had passed is no evidence", { temperature_c: changingAt(10, 85, 60) });
slowdown("a sensor that gives NaN is no evidence", { temperature_c: repeat(40, NaN) });

crash(
  "memory that grew until a kill is evidence",
  KILLED,
  { memory_bytes: GROWING },
  ["memory had grown from 2.5 GB to 4.0 GB in 2 min"],
  /grows with every step/,
);
crash(
  "a known death keeps its advice",
  { kind: "killed", signal: 15, message: "CANCELLED DUE TO TIME LIMIT" },
  { memory_bytes: [...repeat(30, 2e8), 9e8] },
  ["memory had grown from 200 MB to 900 MB in 2 min"],
  /more time/,
);
crash("memory that only rose at the start is none", KILLED, {
  memory_bytes: [1e6, 1e9, ...repeat(29, 4e9)],
});
crash("memory that had fallen again is none", KILLED, { memory_bytes: [...GROWING.slice(1), 3e9] });
crash("samples that end long before the kill are none", KILLED, {
  memory_bytes: GROWING.slice(0, 10),
  disk_free_bytes: repeat(10, 0),
});
crash("growth is no evidence for an exception", FAILED, { memory_bytes: GROWING });

crash(
  "a full disk is evidence for any crash",
  FAILED,
  { disk_free_bytes: ramp(31, 9e9, 2e6) },
  ["the disk was full, with 2 MB free"],
  /free some space/,
);
crash("a disk that has room again is none", FAILED, { disk_free_bytes: changingAt(25, 0, 1e9) });
