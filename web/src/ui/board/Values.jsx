// A tag that has one point, as a number for each run.

import { useQuery } from "../../hooks/query.js";
import { useServices } from "../../hooks/services.js";
import { formatExact, formatValue } from "../../model/format.js";
import { singleValues } from "../../model/singles.js";
import { RunName, Swatch } from "../../widgets/RunLabels.jsx";

/** @import { Chart } from "../../model/board.js" */

/** @param {{chart: Chart}} props */
export function Values({ chart: { tag, kind, lines, runs } }) {
  const { api } = useServices();
  const folders = lines.flatMap((line) => line.folders);
  const { data = [], error } = useQuery(
    (signal) => api.summaries({ runs: folders, tag }, signal),
    folders,
    runs.map(({ stamp }) => stamp),
  );

  if (error) {
    return <p class="values bad">{error.message}</p>;
  }

  const summaries = data.filter((summary) => summary.kind === kind);
  return (
    <ul class="values">
      {singleValues(lines, summaries).map(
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
