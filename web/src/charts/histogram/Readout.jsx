// The one histogram under the pointer, on its own scale.

import { useQuery } from "../../hooks/query.js";
import { useServices } from "../../hooks/services.js";
import { formatCount, formatSteps, formatValue } from "../../model/format.js";
import { describeBadValues, toColumns } from "../../model/heatmap.js";
import { nearest } from "../../model/numbers.js";
import { slotColour } from "../../widgets/RunLabels.jsx";
import { Crosshair, Tooltip } from "../plot/Overlays.jsx";

/** @import { Range } from "../../api/types.js" */
/** @import { Chart } from "../../model/board.js" */
/** @import { Frame } from "../../model/frame.js" */
/** @import { HeatColumn } from "../../model/heatmap.js" */
/** @import { Pointer } from "../plot/Plot.jsx" */

const BINS = 36;

/** Of the drawing's height, so that a bin with one value shows. */
const MIN_BAR = 0.02;

/** @param {{column: HeatColumn, colour: string}} props */
function Bars({ column: { histogram, finite }, colour }) {
  const counts = histogram.counts.map((count) => Number(count) || 0);
  const peak = Math.max(...counts);
  const bars = counts.map((count, i) =>
    count > 0 ? `M${i} 1v${-Math.max(count / peak, MIN_BAR)}h.85V1z` : "",
  );

  return (
    <div class="tooltip-histogram">
      <svg viewBox={`0 0 ${counts.length} 1`} preserveAspectRatio="none" aria-hidden="true">
        <path d={bars.join("")} style={{ fill: colour }} />
      </svg>
      <span>{finite && formatValue(finite.min)}</span>
      <span>{finite && formatValue(finite.max)}</span>
    </div>
  );
}

/** @param {{chart: Chart, columns: HeatColumn[], frame: Frame, pointer: Pointer}} props */
export function Readout({ chart: { tag, kind, runs }, columns, frame, pointer }) {
  const { api } = useServices();
  const { x, histogram, finite } = nearest(columns, pointer.x);

  const { min, max } = histogram;

  // The chart's bins are shared by all steps, and may leave this one only a few.
  /** @type {{range: Range, values: Range | undefined}} */
  const place = {
    range: [x, x],
    values: typeof min === "number" && typeof max === "number" ? [min, max] : undefined,
  };
  const question = { runs: runs[0].folders, tag, kind, bins: BINS, ...place };
  const { data, stale, error } = useQuery(
    async (signal) => (finite ? toColumns(await api.histograms(question, signal)) : []),
    question,
    null,
  );
  const own = stale ? undefined : data?.[0];

  return (
    <>
      <Crosshair frame={frame} at={x} />
      <Tooltip pointer={pointer} title={formatSteps(x, x)}>
        {histogram.has_nonfinite ? (
          <strong class="bad">{describeBadValues(histogram)}</strong>
        ) : (
          <strong>{formatCount(Number(histogram.count), "value")}</strong>
        )}
        {finite && (
          <div class="tooltip-figure">
            {own && <Bars column={own} colour={slotColour(runs[0].slot)} />}
            {!own && error && <p class="bad">Could not load this step. {error.message}</p>}
          </div>
        )}
      </Tooltip>
    </>
  );
}
