// A tag that has one point, as a number for each run.

import { useSummaries } from "../../hooks/board.js";
import { formatExact, formatValue } from "../../model/format.js";
import { singleValues } from "../../model/singles.js";
import { RunName, Swatch } from "../../widgets/RunLabels.jsx";

/** @import { Chart } from "../../model/board.js" */

/** From here on, the usual digits would leave no two decimals. */
const LARGE = 1000;
const FLOAT_DIGITS = 7;

/** @param {number} value */
function formatSingle(value) {
  return Number.isSafeInteger(value)
    ? formatExact(value)
    : formatValue(value, Math.abs(value) >= LARGE ? FLOAT_DIGITS : undefined);
}

/** @param {{chart: Chart}} props */
export function Values({ chart }) {
  const { data = [], error } = useSummaries(chart);
  if (error) {
    return <p class="values bad">{error.message}</p>;
  }

  return (
    <ul class="values">
      {singleValues(chart.lines, data).map(
        ({ line: { run, part, label }, mean, deviation, count }) => (
          <li key={`${run.name}\n${part}`}>
            <Swatch slot={run.slot} />
            <RunName name={run.name} />
            <span class="muted clip">
              {run.members && count > 0 ? `${label} n=${count}` : label}
            </span>
            {count > 0 && (
              <strong class={Number.isFinite(mean) ? undefined : "bad"} title={formatExact(mean)}>
                {formatSingle(mean)}
                {count > 1 && Number.isFinite(deviation) && ` ± ${formatValue(deviation, 2)}`}
              </strong>
            )}
          </li>
        ),
      )}
    </ul>
  );
}
