// One tag's scalars, runs overlaid. It asks for about a bucket per pixel, and again on zoom.

import { useMemo } from "preact/hooks";
import { useQuery } from "../../hooks/query.js";
import { useServices } from "../../hooks/services.js";
import { formatInteger, formatSteps } from "../../model/format.js";
import { describeBucket, readTraces, toTraces } from "../../model/traces.js";
import { RunName, slotColour, Swatch } from "../../ui/runs/RunLabels.jsx";
import { Blank, Crosshair, Tooltip } from "../plot/Overlays.jsx";
import { Plot } from "../plot/Plot.jsx";
import { scalarScene } from "./scene.js";

/** @import { Frame } from "../../model/frame.js" */
/** @import { Trace } from "../../model/traces.js" */
/** @import { ChartProps } from "../../ui/board/Card.jsx" */
/** @import { Pointer } from "../plot/Plot.jsx" */

/** Bucket counts are multiples of this, so that resizing does not ask again at every pixel. */
const BUCKET_MULTIPLE = 64;

/** @param {{traces: Trace[], frame: Frame, pointer: Pointer}} props */
function Readout({ traces, frame, pointer }) {
  const { focus, rows } = readTraces(traces, pointer.step);
  const title = formatSteps(focus.first, focus.last) + (focus.count > 1 ? " · mean, range" : "");

  return (
    <>
      <Crosshair frame={frame} step={focus.step} />
      {rows.map(
        ({ run, bucket: { step, finite } }) =>
          finite && (
            <div
              key={run.name}
              class="plot-dot"
              style={{
                left: frame.x.place(step),
                top: frame.y.place(finite.mean),
                background: slotColour(run.slot),
              }}
            />
          ),
      )}
      <Tooltip pointer={pointer} title={title}>
        <div class="tooltip-rows">
          {rows.map(({ run, bucket }) => {
            const { value, range, bad } = describeBucket(bucket);
            const elsewhere = bucket.last < focus.first || bucket.first > focus.last;

            return (
              <div key={run.name} class="tooltip-row">
                <Swatch slot={run.slot} />
                <RunName name={run.name} />
                <strong>
                  {value} <span class="bad">{bad}</span>
                </strong>
                <span class="muted">
                  {range} {elsewhere && `at ${formatInteger(bucket.step)}`}
                </span>
              </div>
            );
          })}
        </div>
      </Tooltip>
    </>
  );
}

/** @param {ChartProps} props */
export function ScalarChart({ chart: { tag, runs }, size, zoom, onZoom }) {
  const { api } = useServices();

  const question = {
    tag,
    run: runs.map((run) => run.name),
    range: zoom,
    buckets: Math.ceil(size.width / BUCKET_MULTIPLE) * BUCKET_MULTIPLE,
  };
  const stamps = runs.map((run) => run.stamp);
  const query = useQuery((signal) => api.scalars(question, signal), question, stamps);

  // `runs` is new whenever any run changes, but only who is in which slot matters here.
  const seating = JSON.stringify(runs.map(({ name, slot }) => [name, slot]));
  const traces = useMemo(() => toTraces(query.data ?? [], runs, zoom), [query.data, seating, zoom]);
  const scene = useMemo(() => scalarScene(traces, size, zoom), [traces, size, zoom]);

  if (!scene) {
    return <Blank query={query} zoomed={zoom !== undefined} />;
  }
  return (
    <Plot scene={scene} onZoom={onZoom}>
      {(pointer) => <Readout traces={traces} frame={scene.frame} pointer={pointer} />}
    </Plot>
  );
}
