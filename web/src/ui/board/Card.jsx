// A chart's place on the page. Its height is fixed and its body exists only near the screen, so a
// chart out of view fetches nothing and holds no canvas.

import { useRef } from "preact/hooks";
import { useNearScreen } from "../../hooks/element.js";
import { useServices } from "../../hooks/services.js";
import { IconButton } from "../../widgets/Controls.jsx";
import { ChartPanel, ChartTitle, PinButton } from "./ChartPanel.jsx";
import { Key } from "./Key.jsx";
import { hasLatest, Latest } from "./Latest.jsx";
import { Values } from "./Values.jsx";

/** @import { Chart } from "../../model/board.js" */

/** @param {{chart: Chart}} props */
function CardBody({ chart }) {
  const { view } = useServices();
  const { id, of } = chart;
  const made = view.get().chart;

  if (chart.single) {
    return (
      <>
        <div class="card-actions">
          <PinButton chart={chart} />
        </div>
        <Values chart={chart} />
      </>
    );
  }
  return (
    <ChartPanel chart={chart}>
      {made.includes(id) && (
        <IconButton
          icon="close"
          label="Remove this chart"
          onClick={() => {
            const others = (/** @type {string[]} */ ids) => ids.filter((other) => other !== id);
            view.update({ chart: others(view.get().chart), pin: others(view.get().pin) });
          }}
        />
      )}
      <IconButton
        icon="enlarge"
        label="Enlarge"
        onClick={() => view.update({ open: id, of, at: null })}
      />
    </ChartPanel>
  );
}

/**
 * @param {{chart: Chart, brief?: string, latest: boolean}} props `brief` is shown for its title, and
 *   `latest` adds its newest values.
 */
export function Card({ chart, brief, latest }) {
  const ref = useRef(/** @type {HTMLElement | null} */ (null));
  const near = useNearScreen(ref);
  const { title, of, single, lines } = chart;

  // A card with no body yet takes the focus itself, or Tab would pass it by.
  return (
    <figure
      class={single ? "card single" : "card"}
      style={single ? { "--rows": String(lines.length) } : undefined}
      data-kind={chart.kind}
      ref={ref}
      tabIndex={near ? -1 : 0}
      aria-label={of ? `${title} in ${of}` : title}
    >
      {near ? (
        <ChartTitle chart={chart} brief={brief} />
      ) : (
        <figcaption>
          <strong class="clip">{title}</strong>
        </figcaption>
      )}
      {near && !single && (
        <Key chart={chart}>{latest && hasLatest(chart) && <Latest chart={chart} />}</Key>
      )}
      {near && <CardBody chart={chart} />}
    </figure>
  );
}
