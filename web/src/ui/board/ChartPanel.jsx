// A chart's title, buttons and body, the same on a card as enlarged.

import { useMemo, useRef } from "preact/hooks";
import { HistogramChart } from "../../charts/histogram/HistogramChart.jsx";
import { MediaChart } from "../../charts/media/MediaChart.jsx";
import { aboveNotes, ReducedNote } from "../../charts/plot/Overlays.jsx";
import { ScalarChart } from "../../charts/scalar/ScalarChart.jsx";
import { useSize } from "../../hooks/element.js";
import { useServices, useView } from "../../hooks/services.js";
import { toggled, withEntry } from "../../model/lists.js";
import { IconButton } from "../../widgets/Controls.jsx";
import { RunName, Swatch, PathName } from "../../widgets/RunLabels.jsx";
import { SaveButtons } from "./SaveButtons.jsx";

/** @import { ComponentChildren } from "preact" */
/** @import { Range } from "../../api/types.js" */
/** @import { Chart } from "../../model/board.js" */

/** @param {{chart: Chart}} props */
export function ChartTitle({ chart: { tag, kind, runs } }) {
  return (
    <figcaption>
      <strong>
        <PathName path={tag} />
      </strong>
      {kind === "tensor" && <span class="chip">tensor</span>}
      {kind !== "scalar" && (
        <span class="card-run">
          <Swatch slot={runs[0].slot} />
          <RunName name={runs[0].name} />
        </span>
      )}
    </figcaption>
  );
}

/** @param {{chart: Chart, at?: number | null, children: ComponentChildren}} props */
export function ChartPanel({ chart, at = null, children: lastButton }) {
  const body = useRef(/** @type {HTMLDivElement | null} */ (null));
  const room = useSize(body);
  const { api } = useServices();
  const reduced = useMemo(
    () => api.reduction({ ...chart, runs: chart.runs.flatMap((run) => run.folders) }),
    [chart],
  );
  const size = useMemo(() => room && aboveNotes(room, [reduced]), [room, reduced]);
  const [view, updateView] = useView();

  const zoom = view.zoom.get(chart.id);
  const onZoom = (/** @type {Range | undefined} */ range) =>
    updateView({ zoom: withEntry(view.zoom, chart.id, range) });

  const plotted = chart.kind !== "text" && chart.kind !== "image";
  const Body = chart.kind === "scalar" ? ScalarChart : plotted ? HistogramChart : MediaChart;

  return (
    <>
      <div class="card-actions">
        {zoom && (
          <button class="chip" onClick={() => onZoom(undefined)}>
            Reset zoom
          </button>
        )}
        {plotted && <SaveButtons chart={chart} body={body} />}
        <IconButton
          icon="pin"
          label="Pin"
          aria-pressed={view.pin.includes(chart.id)}
          onClick={() => updateView({ pin: toggled(view.pin, chart.id) })}
        />
        {lastButton}
      </div>
      <div class="card-body" ref={body}>
        {size && size.width > 0 && <Body {...{ chart, size, zoom, onZoom, at }} />}
        {reduced && <ReducedNote text={reduced} />}
      </div>
    </>
  );
}
