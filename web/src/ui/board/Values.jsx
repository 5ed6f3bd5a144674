// A tag that has one point, as a number for each run.

import { useSummaries } from "../../hooks/board.js";
import { formatExact, formatValue } from "../../model/format.js";
import { singleValues } from "../../model/singles.js";
import { RunName, Swatch } from "../../widgets/RunLabels.jsx";

/** @import { Chart } from "../../model/board.js" */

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
                {Number.isSafeInteger(mean) ? formatExact(mean) : formatValue(mean)}
                {count > 1 && Number.isFinite(deviation) && ` ± ${formatValue(deviation, 2)}`}
              </strong>
            )}
          </li>
        ),
      )}
    </ul>
  );
}
