// The newest value of each of a chart's lines, if it has few enough to read at a glance.

import { useSummaries } from "../../hooks/board.js";
import { useServices } from "../../hooks/services.js";
import { formatValue } from "../../model/format.js";
import { labelOf } from "../../model/labels.js";
import { seriesOfPart } from "../../model/runs.js";
import { Swatch } from "../../widgets/RunLabels.jsx";

/** @import { Chart } from "../../model/board.js" */

const MAX_LINES = 4;
const DIGITS = 4;

/** @param {Chart} chart A group's runs end at different steps, so it has no one newest value. */
export function hasLatest({ lines }) {
  return lines.length <= MAX_LINES && !lines[0].run.members;
}

/** @param {{chart: Chart}} props */
export function Latest({ chart }) {
  const feed = useServices().feed.get();
  const { data = [], error } = useSummaries(chart);

  return (
    <span class="latest">
      last
      {chart.lines.map(({ run, tag, part, dash, label }, i) => {
        const byFolder = new Map(
          data.filter((one) => one.tag === tag).map((one) => [one.run, one]),
        );
        const last = error ? null : seriesOfPart(byFolder, run, part).at(-1)?.last;

        return (
          <span key={i} class="key-entry" title={`${labelOf(feed, run.name)} ${label}`}>
            {chart.lines.length > 1 && <Swatch slot={run.slot} dash={dash} />}
            <strong>
              {last === undefined || last === null ? "–" : formatValue(Number(last), DIGITS)}
            </strong>
          </span>
        );
      })}
    </span>
  );
}
