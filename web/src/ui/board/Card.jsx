// A chart's place on the page. Its height is fixed and its body exists only near the screen, so a
// chart out of view fetches nothing and holds no canvas.

import { useRef } from "preact/hooks";
import { useNearScreen } from "../../hooks/element.js";
import { useServices } from "../../hooks/services.js";
import { IconButton } from "../../widgets/Controls.jsx";
import { ChartPanel, ChartTitle } from "./ChartPanel.jsx";

/** @import { Chart } from "../../model/board.js" */

/** @param {{chart: Chart}} props */
export function Card({ chart }) {
  const ref = useRef(/** @type {HTMLElement | null} */ (null));
  const near = useNearScreen(ref);
  const { view } = useServices();
  const { of } = chart;

  // A card with no body yet takes the focus itself, or Tab would pass it by.
  return (
    <figure
      class="card"
      ref={ref}
      tabIndex={near ? -1 : 0}
      aria-label={of ? `${chart.tag} in ${of}` : chart.tag}
    >
      <ChartTitle chart={chart} />
      {near && (
        <ChartPanel chart={chart}>
          <IconButton
            icon="enlarge"
            label="Enlarge"
            onClick={() => view.update({ open: chart.id, of, at: null })}
          />
        </ChartPanel>
      )}
    </figure>
  );
}
