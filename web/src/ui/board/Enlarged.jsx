// One chart, as large as the screen allows.

import { useLayoutEffect, useRef } from "preact/hooks";
import { KINDS } from "../../charts/kinds.js";
import { useView } from "../../hooks/services.js";
import { chartOf, parseChartId } from "../../model/board.js";
import { IconButton } from "../../widgets/Controls.jsx";
import { RunName, Swatch } from "../../widgets/RunLabels.jsx";
import { ChartPanel, ChartTitle } from "./ChartPanel.jsx";

/** @import { Selection } from "../../hooks/selection.js" */
/** @import { Chart, TaggedRun } from "../../model/board.js" */

/** @param {{chart: Chart}} props */
function Dialog({ chart }) {
  const ref = useRef(/** @type {HTMLDialogElement | null} */ (null));
  const [view, updateView] = useView();
  const { Controls } = KINDS[chart.kind];
  const close = () => ref.current?.close();

  useLayoutEffect(() => ref.current?.showModal(), []);

  return (
    <dialog
      class="enlarged"
      ref={ref}
      aria-label={chart.tag}
      onClose={() => updateView({ open: "", of: "", at: null })}
      onPointerDown={(event) => event.target === ref.current && close()}
    >
      <figure class="card" aria-label={`${chart.tag}, enlarged`}>
        <ChartTitle chart={chart} />
        <ChartPanel key={chart.key} chart={chart} at={view.at}>
          <IconButton icon="close" label="Close" autofocus onClick={close} />
        </ChartPanel>
      </figure>
      <div class="enlarged-foot">
        {!chart.of && (
          <ul class="legend">
            {chart.runs.map(({ name, slot }) => (
              <li key={name}>
                <Swatch slot={slot} />
                <RunName name={name} />
              </li>
            ))}
          </ul>
        )}
        {Controls && <Controls />}
      </div>
    </dialog>
  );
}

/**
 * A run that the URL names is shown whether or not it is among those drawn.
 *
 * @param {{selection: Selection, tagged: TaggedRun[]}} props
 */
export function Enlarged({ selection: { runs, slotOf }, tagged }) {
  const [{ open, of }] = useView();
  const series = parseChartId(KINDS, open);
  if (!series) {
    return null;
  }

  const drawn = of
    ? runs.filter(({ name }) => name === of).map((run) => ({ ...run, slot: slotOf.get(of) ?? 0 }))
    : tagged.filter(({ tags }) => tags.some(({ tag }) => tag === series.tag));
  return drawn.length > 0 ? <Dialog chart={chartOf(KINDS, series, drawn)} /> : null;
}
