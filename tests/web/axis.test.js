// Axes must give finite positions and readable ticks for anything that a run can log.

import assert from "node:assert/strict";
import { test } from "node:test";
import { logAxis, logXAxis, valueAxis, xAxis } from "../../web/src/model/axis.js";
import { layOut, withinReach } from "../../web/src/model/frame.js";

const labels = (axis) => axis.ticks.map((tick) => tick.label);

test("ticks of bytes have units, and stay apart on a narrow range", () => {
  const content = { span: [0, 9], lanes: [], bytes: true };
  const ticks = (values) => labels(layOut({ width: 300, height: 180 }, { ...content, values }).y);

  assert.deepEqual(ticks([0, 1.6e9]), ["0", "500 MB", "1 GB", "1.5 GB"]);
  assert.deepEqual(ticks([61.4668e9, 61.46684e9]).slice(0, 2), ["61.4668 GB", "61.46681 GB"]);
});

test("value ticks are round, and share their decimals", () => {
  assert.deepEqual(labels(valueAxis([0.03, 0.97], [150, 0])), ["0.2", "0.4", "0.6", "0.8"]);
  assert.deepEqual(labels(valueAxis([0, 2], [150, 0])), ["0", "0.5", "1.0", "1.5", "2.0"]);
  assert.deepEqual(labels(valueAxis([1e-40, 3e38], [150, 0])), ["0", "1e38", "2e38", "3e38"]);
});

test("any finite range has distinct ticks that say where they are", () => {
  const sizes = [0, 5e-324, 1e-300, 1e-40, 1e-23, 0.1, 1, 1 + 1e-15, 1 + 1e-7, 1e9, 3e38];
  const values = [...sizes, Number.MAX_VALUE].flatMap((size) => [size, -size]);

  for (const low of values) {
    for (const high of values.filter((value) => value >= low)) {
      const axis = valueAxis([low, high], [180, 0]);
      const context = `${low} to ${high}: ${labels(axis)}`;

      assert.ok(axis.ticks.length >= 1 && axis.ticks.length <= 8, context);
      assert.equal(new Set(labels(axis)).size, axis.ticks.length, context);
      assert.ok(axis.place(low) <= 180 && axis.place(high) >= 0, context);
      for (const { at, label } of axis.ticks) {
        assert.ok(Math.abs(axis.place(Number(label)) - at) < 0.5, context);
      }
    }
  }
});

test("a constant sits in the middle, labelled with its value", () => {
  for (const value of [0, 0.001, -7, 1e38]) {
    const axis = valueAxis([value, value], [100, 0]);
    assert.equal(axis.place(value), 50);
    assert.deepEqual(labels(axis).map(Number), [value]);
  }
});

test("step ticks are whole numbers in one style, the shortest that is exact", () => {
  assert.deepEqual(labels(xAxis([0, 2], [0, 400])), ["0", "1", "2"]);
  assert.deepEqual(labels(xAxis([7, 7], [0, 400])), ["6", "7", "8"]);
  assert.deepEqual(labels(xAxis([0, 5e6], [0, 300])), ["0", "1M", "2M", "3M", "4M", "5M"]);
  assert.deepEqual(labels(xAxis([2499999, 2500004], [0, 300])), [
    "2,500,000",
    "2,500,002",
    "2,500,004",
  ]);
});

test("lanes lie outside the range of the values", () => {
  const lanes = [
    { label: "NaN", side: "top", rows: 2 },
    { label: "-Inf", side: "bottom", rows: 1 },
  ];
  const frame = layOut({ width: 400, height: 200 }, { span: [0, 9], values: [1, 2], lanes });

  const downward = [
    frame.area.top,
    ...frame.lanes.get("NaN"),
    frame.y.place(2),
    frame.y.place(1),
    ...frame.lanes.get("-Inf"),
    frame.area.bottom,
  ];
  assert.ok(
    downward.every((y, i) => i === 0 || y >= downward[i - 1] + 6),
    String(downward),
  );
});

test("a log axis has true ticks from 1e-40 to 1e38, and within a decade", () => {
  const ranges = [
    [1e-40, 1e38],
    [5e-324, Number.MAX_VALUE],
    [0.08, 1.1],
    [0.91, 0.99],
    [7, 7],
  ];

  for (const [low, high] of ranges) {
    const axis = logAxis([low, high], [180, 0]);
    const context = `${low} to ${high}: ${labels(axis)}`;

    assert.ok(axis.ticks.length >= (low < high ? 2 : 1) && axis.ticks.length <= 9, context);
    for (const { at, label } of axis.ticks) {
      assert.ok(at > -1 && at < 181 && Math.abs(axis.place(Number(label)) - at) < 0.5, context);
    }
  }
  assert.equal(logAxis([1, 100], [200, 0]).place(10), 100);
  assert.equal(logAxis([1, 100], [200, 0]).place(0), Infinity);
});

test("time ticks are round on a clock", () => {
  const relative = (seconds) => labels(xAxis([0, seconds], [0, 300], "relative"));
  assert.deepEqual(relative(0.7), ["0", "0.2s", "0.4s", "0.6s"]);
  assert.deepEqual(relative(5400), ["0", "30m", "1h", "1h 30m"]);
  assert.deepEqual(relative(7 * 86400), ["0", "2d", "4d", "6d"]);

  const evening = new Date(2024, 2, 1, 21, 30).getTime() / 1000;
  const night = xAxis([evening, evening + 4 * 3600], [0, 300], "time");
  assert.deepEqual(labels(night), ["22:00", "23:00", "Mar 2", "01:00"]);
});

test("a tag's axis has plain numbers, whole or not", () => {
  const ticks = (extent) => labels(xAxis(extent, [0, 300], "tag"));

  assert.deepEqual(ticks([0, 2.1e9]), ["0", "500M", "1B", "1.5B", "2B"]);
  assert.deepEqual(ticks([0.2, 0.61]), ["0.2", "0.3", "0.4", "0.5", "0.6"]);
  assert.deepEqual(ticks([0, 3e-7]), ["0", "1e-7", "2e-7", "3e-7"]);
  assert.deepEqual(ticks([0, 3e21]), ["0", "1e21", "2e21", "3e21"]);
});

test("a log x axis has as many round ticks as have room", () => {
  const ticks = (extent, xMode = "step") => labels(logXAxis(extent, [0, 300], xMode));

  assert.deepEqual(ticks([1, 1e6]), ["1", "10", "100", "1k", "10k", "100k", "1M"]);
  assert.deepEqual(ticks([1, 60]), ["1", "2", "5", "10", "20", "50"]);
  assert.deepEqual(ticks([1000, 1400]), ["1k", "1.1k", "1.2k", "1.3k", "1.4k"]);
  assert.deepEqual(ticks([0.1, 1000], "relative"), ["0.1s", "1s", "10s", "100s", "1000s"]);
  assert.deepEqual(ticks([5, 5]), ["4", "5", "6"]);
  assert.ok(ticks([1e-300, 1e300], "tag").length > 2);
});

test("a line to a far point keeps its slope", () => {
  const line = withinReach([
    [-1e6, 0],
    [1e6, 100],
  ]);
  assert.deepEqual(line.slice(1, 3).flat(), [-20_000, 49, 20_000, 51]);
});
