// One run's histograms of one tag, as a heat map over steps.

import { useMemo } from "preact/hooks";
import { useQuery } from "../../hooks/query.js";
import { useServices } from "../../hooks/services.js";
import { formatCount, formatSteps, formatValue } from "../../model/format.js";
import {
  describeBadSteps,
  describeBadValues,
  tighterRange,
  toColumns,
} from "../../model/heatmap.js";
import { nearest } from "../../model/traces.js";
import { Blank, Crosshair, Tooltip } from "../plot/Overlays.jsx";
import { Plot } from "../plot/Plot.jsx";
import { histogramScene } from "./scene.js";

/** @import { Api, Points } from "../../api/client.js" */
/** @import { Kind } from "../../api/types.js" */
/** @import { Frame } from "../../model/frame.js" */
/** @import { Column } from "../../model/heatmap.js" */
/** @import { ChartProps } from "../../ui/board/Card.jsx" */
/** @import { Pointer } from "../plot/Plot.jsx" */

/** The server reads each histogram from disk, so they are asked for more sparingly than scalars. */
const MAX_COLUMNS = 100;
const BINS = 48;

/** The height of the line on bad steps. */
const NOTE_PX = 20;

/**
 * @param {Api} api
 * @param {Points & {kind: Kind}} question
 * @param {AbortSignal} signal
 */
async function loadHistograms(api, question, signal) {
  const query = { ...question, steps: MAX_COLUMNS, bins: BINS };
  const points = await api.histograms(query, signal);
  const values = tighterRange(points);
  return values ? api.histograms({ ...query, values }, signal) : points;
}

/** @param {{columns: Column[], frame: Frame, pointer: Pointer}} props */
function Readout({ columns, frame, pointer }) {
  const { step, histogram, cells } = nearest(columns, pointer.step);
  const cell = cells.find(({ low, high }) => low <= pointer.value && pointer.value <= high);
  const count = Number(histogram.count);
  const [min, max] = [histogram.min, histogram.max].map((value) => formatValue(Number(value)));

  return (
    <>
      <Crosshair frame={frame} step={step} />
      <Tooltip pointer={pointer} title={formatSteps(step, step)}>
        {histogram.has_nonfinite ? (
          <strong class="bad">{describeBadValues(histogram)}</strong>
        ) : (
          <div>
            {formatCount(count, "value")}
            {count > 0 && ` from ${min} to ${max}`}
          </div>
        )}
        {cell && (
          <div class="muted">
            about {Number(((100 * cell.count) / count).toPrecision(2))}% from{" "}
            {formatValue(cell.low)} to {formatValue(cell.high)}
          </div>
        )}
      </Tooltip>
    </>
  );
}

/** @param {ChartProps} props */
export function HistogramChart({ chart: { tag, kind, runs }, size, zoom, onZoom }) {
  const { api } = useServices();
  const [{ name, slot, stamp }] = runs;

  const question = { run: name, tag, kind, range: zoom };
  const query = useQuery(
    (signal) =>
      Promise.all([loadHistograms(api, question, signal), api.nonfinite(question, signal)]),
    question,
    stamp,
  );

  const { columns, note, scene } = useMemo(() => {
    const [points, spans] = query.data ?? [[], []];
    const series = { columns: toColumns(points, zoom), spans, slot };
    const text = describeBadSteps(series.columns, spans);
    const room = { width: size.width, height: size.height - (text ? NOTE_PX : 0) };
    return { ...series, note: text, scene: histogramScene(series, room, zoom) };
  }, [query.data, slot, size, zoom]);

  if (!scene) {
    return <Blank query={query} zoomed={zoom !== undefined} />;
  }
  return (
    <>
      <Plot scene={scene} onZoom={onZoom}>
        {(pointer) => <Readout columns={columns} frame={scene.frame} pointer={pointer} />}
      </Plot>
      {note && (
        <p class="plot-note clip" style={{ height: NOTE_PX }} title={note}>
          {note}
        </p>
      )}
    </>
  );
}
