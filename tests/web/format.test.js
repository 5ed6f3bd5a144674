// Numbers and durations as text.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  formatCount,
  formatDuration,
  formatExact,
  formatReading,
  formatValue,
  parseAmount,
} from "../../web/src/model/format.js";

test("values keep five digits, with an exponent only at the extremes", () => {
  const values = [0, 0.1, 1 / 3, 6360.422, 123456, 1e6, -1.5e-7, 1e-40, 3.4028235e38];
  const texts = ["0", "0.1", "0.33333", "6360.4", "123456", "1e6", "-1.5e-7", "1e-40", "3.4028e38"];
  assert.deepEqual(
    values.map((value) => formatValue(value)),
    texts,
  );
});

test("no digit left of the decimal point is rounded away", () => {
  const texts = [123456.7, -1234.5678, 99.96].map((value) => formatValue(value, 3));
  assert.deepEqual(texts, ["123457", "-1235", "100"]);
});

test("a reading has all the digits of a 32-bit float, and eight of a longer one", () => {
  const values = [Math.fround(12345.68), 4.60250527164377, 12345678901];
  assert.deepEqual(values.map(formatReading), ["12345.68", "4.6025053", "12345678901"]);
});

test("an amount may be typed as the page writes it", () => {
  const texts = ["300M", "1.1 b", "2k", "12,500", "-1e-3", "", "M", "same", "1,5"];
  assert.deepEqual(texts.map(parseAmount), [3e8, 1.1e9, 2000, 12500, -0.001, NaN, NaN, NaN, NaN]);
});

test("non-finite values have their own names", () => {
  assert.deepEqual([NaN, Infinity, -Infinity].map(formatValue), ["NaN", "+Inf", "-Inf"]);
});

test("a duration is rounded down in its largest unit, and is never negative", () => {
  const texts = ["0 s", "59 s", "1 min", "2 h", "3 d", "1 y"];
  assert.deepEqual([-3, 59.9, 119, 7200, 3 * 86400, 4e7].map(formatDuration), texts);
});

test("counts agree with their nouns", () => {
  assert.equal(formatCount(1, "run"), "1 run");
  assert.equal(formatCount(5000, "run"), "5,000 runs");
});

test("an exact value has the digits that were logged, and no more", () => {
  const values = [Math.fround(12345.68), Math.fround(0.01), 1234567, 1234568, 0.1 + 0.2, 1e9, NaN];
  const texts = ["12345.68", "0.01", "1234567", "1234568", "0.3", "1e9", "NaN"];
  assert.deepEqual(values.map(formatExact), texts);
});
