// A chart's place on the page. Its height is fixed and its body exists only near the screen, so a
// chart out of view fetches nothing and holds no canvas.

import { useRef } from "preact/hooks";
import { useNearScreen, useSize } from "../../hooks/element.js";
import { useZoom } from "../../hooks/services.js";
import { formatSteps } from "../../model/format.js";
import { RunName, Swatch, TagName } from "../runs/RunLabels.jsx";

/** @import { FunctionComponent } from "preact" */
/** @import { Range } from "../../api/types.js" */
/** @import { Chart } from "../../model/board.js" */
/** @import { Size } from "../../model/frame.js" */

/**
 * @typedef {object} ChartProps
 * @property {Chart} chart
 * @property {Size} size
 * @property {Range | undefined} zoom
 * @property {(range: Range | undefined) => void} onZoom
 */

/** @typedef {FunctionComponent<ChartProps>} ChartBody */

/** @param {{chart: Chart, Body: ChartBody}} props */
function CardBody({ chart, Body }) {
  const ref = useRef(/** @type {HTMLDivElement | null} */ (null));
  const size = useSize(ref);
  const [zoom, setZoom] = useZoom(chart.id);

  return (
    <>
      {zoom && (
        <button
          class="card-reset"
          title={`Showing ${formatSteps(...zoom)}`}
          onClick={() => setZoom(undefined)}
        >
          Reset zoom
        </button>
      )}
      <div class="card-body" ref={ref}>
        {size && size.width > 0 && <Body chart={chart} size={size} zoom={zoom} onZoom={setZoom} />}
      </div>
    </>
  );
}

/** @param {{chart: Chart, Body: ChartBody, perRun: boolean}} props */
export function Card({ chart, Body, perRun }) {
  const ref = useRef(/** @type {HTMLElement | null} */ (null));
  const near = useNearScreen(ref);
  const [run] = chart.runs;

  return (
    <figure class="card" ref={ref} aria-label={perRun ? `${chart.tag} in ${run.name}` : chart.tag}>
      <figcaption>
        <h4>
          <TagName tag={chart.tag} />
        </h4>
        {perRun && (
          <span class="card-run">
            <Swatch slot={run.slot} />
            <RunName name={run.name} />
          </span>
        )}
      </figcaption>
      {near && <CardBody chart={chart} Body={Body} />}
    </figure>
  );
}
