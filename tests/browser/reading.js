// Reads a chart's tooltip by its keys.

import assert from "node:assert/strict";
import { until } from "../support/server.js";
import { textOf } from "./harness.js";

/** Presses a key on a chart until its tooltip matches, as new points may be on their way. */
export function reads(chart, key, pattern) {
  return until(async () => {
    await chart.card.getByRole("application").press(key);
    assert.match(await textOf(chart.tooltip), pattern);
    return true;
  });
}
