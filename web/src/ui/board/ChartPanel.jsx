// A chart's title, buttons and body, the same on a card as enlarged.

import { useMemo, useRef } from "preact/hooks";
import { KINDS } from "../../charts/kinds.js";
import { aboveNotes, Note } from "../../charts/plot/Overlays.jsx";
import { useSize } from "../../hooks/element.js";
import { useServices, useView } from "../../hooks/services.js";
import { zoomIds } from "../../model/ids.js";
import { toggled, withEntry } from "../../model/lists.js";
import { IconButton } from "../../widgets/Controls.jsx";
import { RunName, Swatch, PathName } from "../../widgets/RunLabels.jsx";
import { UNEVEN_STEPS } from "./Key.jsx";
import { SaveMenu } from "./SaveMenu.jsx";

/** @import { ComponentChildren } from "preact" */
/** @import { Range } from "../../api/types.js" */
/** @import { Chart } from "../../model/board.js" */

/** @param {{chart: Chart, brief?: string}} props */
export function ChartTitle({ chart: { title, kind, of, runs }, brief }) {
  const { badge } = KINDS[kind];
  return (
    <figcaption>
      <strong>
        <PathName path={title} brief={brief} />
      </strong>
      {badge && <span class="chip">{badge}</span>}
      {of && (
        <span class="card-run">
          <Swatch slot={runs[0].slot} />
          <RunName name={runs[0].name} />
        </span>
      )}
    </figcaption>
  );
}

/** @param {{chart: Chart}} props */
export function PinButton({ chart: { id } }) {
  const [{ pin }, updateView] = useView();
  return (
    <IconButton
      icon="pin"
      label="Pin"
      aria-pressed={pin.includes(id)}
      onClick={() => updateView({ pin: toggled(pin, id) })}
    />
  );
}

/** @param {{chart: Chart, at?: number | null, children: ComponentChildren}} props */
export function ChartPanel({ chart, at = null, children: lastButton }) {
  const body = useRef(/** @type {HTMLDivElement | null} */ (null));
  const room = useSize(body);
  const { api } = useServices();
  const reduced = useMemo(() => {
    const runs = chart.lines.flatMap((line) => line.folders);
    return (
      chart.tags.map((tag) => api.reduction({ kind: chart.kind, tag, runs })).find(Boolean) ?? ""
    );
  }, [chart]);
  const size = useMemo(() => room && aboveNotes(room, [reduced]), [room, reduced]);
  const [view, updateView] = useView();

  const ids = zoomIds(chart);
  const zoom = ids.map((id) => view.zoom.get(id)).find(Boolean);
  const zoomed = (/** @type {Range | undefined} */ range) =>
    range
      ? withEntry(view.zoom, chart.id, range)
      : new Map([...view.zoom].filter(([id]) => !ids.includes(id)));
  const onZoom = (/** @type {Range | undefined} */ range) => updateView({ zoom: zoomed(range) });
  const reset = () =>
    updateView({
      zoom: zoomed(undefined),
      range: withEntry(view.range, chart.id, undefined),
    });

  const { Body, csv } = KINDS[chart.kind];

  return (
    <>
      <div class="card-actions">
        {(zoom || view.range.has(chart.id)) && (
          <button class="chip" onClick={reset}>
            Reset zoom
          </button>
        )}
        {csv && (
          <SaveMenu
            title={chart.title}
            notes={[reduced, chart.uneven ? UNEVEN_STEPS : ""]}
            body={body}
            csv={() => csv(api, chart, { ...view, zoom: zoomed(zoom) })}
          />
        )}
        <PinButton chart={chart} />
        {lastButton}
      </div>
      <div class="card-body" ref={body}>
        {size && size.width > 0 && <Body {...{ chart, size, zoom, onZoom, at }} />}
        {reduced && <Note text={reduced} />}
      </div>
    </>
  );
}
