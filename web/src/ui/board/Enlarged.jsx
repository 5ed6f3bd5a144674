// One chart, as large as the screen allows.

import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { isDrawn, KINDS } from "../../charts/kinds.js";
import { useCategories } from "../../hooks/board.js";
import { useView } from "../../hooks/services.js";
import { chartOfFolder, indexTags } from "../../model/board.js";
import { chartId, parseChartId } from "../../model/ids.js";
import { countUnlisted } from "../../model/listing.js";
import { chartsById } from "../../model/sections.js";
import { IconButton } from "../../widgets/Controls.jsx";
import { RunName, Swatch } from "../../widgets/RunLabels.jsx";
import { ChartPanel, ChartTitle } from "./ChartPanel.jsx";
import { Key } from "./Key.jsx";
import { TagPicker } from "./TagPicker.jsx";

/** @import { Selection } from "../../hooks/selection.js" */
/** @import { Chart, LoggedTag, TaggedRun } from "../../model/board.js" */

/** @param {{chart: Chart, tags: LoggedTag[]}} props `tags` are those that can be added. */
function Dialog({ chart, tags }) {
  const ref = useRef(/** @type {HTMLDialogElement | null} */ (null));
  const [view, updateView] = useView();
  const { Controls, numeric } = KINDS[chart.kind];
  const close = () => ref.current?.close();

  useLayoutEffect(() => ref.current?.showModal(), []);

  return (
    <dialog
      class="enlarged"
      ref={ref}
      aria-label={chart.title}
      onClose={() => updateView({ open: "", of: "", at: null })}
      onPointerDown={(event) => event.target === ref.current && close()}
    >
      <figure class="card" aria-label={`${chart.title}, enlarged`}>
        <ChartTitle chart={chart} />
        {numeric ? <TagPicker chart={chart} tags={tags} /> : <Key chart={chart} />}
        <ChartPanel key={chart.key} chart={chart} at={view.at}>
          <IconButton icon="close" label="Close" autofocus onClick={close} />
        </ChartPanel>
      </figure>
      <div class="enlarged-foot">
        {!chart.of && (
          <ul class="legend" aria-label="Legend" tabIndex={0}>
            {chart.runs.map(({ name, slot }) => (
              <li key={name}>
                <Swatch slot={slot} />
                <RunName name={name} />
              </li>
            ))}
          </ul>
        )}
        {Controls && <Controls chart={chart} />}
      </div>
    </dialog>
  );
}

/**
 * A folder that the URL names is shown whether or not it is among those drawn.
 *
 * @param {{selection: Selection, tagged: TaggedRun[], open: string, of: string}} props
 */
function Opened({ selection: { runs, slotOf }, tagged, open, of }) {
  const categories = useCategories(tagged);

  const { chart, tags } = useMemo(() => {
    const folder = runs.find(({ name }) => name === of);
    const drawn = tagged.filter(({ name, folders }) => !of || name === of || folders.includes(of));
    const index = indexTags(drawn, isDrawn);
    const named = parseChartId(KINDS, open, index);

    // A link may name a tag that is beyond those listed.
    if (countUnlisted(drawn) > 0) {
      const holders = drawn.flatMap((run) => run.parts.map((part) => ({ run, part })));
      named
        .filter((series) => !index.has(chartId(series)))
        .forEach((series) => index.set(chartId(series), { ...series, holders }));
    }

    return {
      chart:
        folder && named.length > 0
          ? chartOfFolder(named, { ...folder, slot: slotOf.get(of) ?? 0 })
          : chartsById(KINDS, index, categories, open).at(0),
      tags: [...index.values()],
    };
  }, [runs, slotOf, tagged, categories, open, of]);

  return chart ? (
    <Dialog chart={chart} tags={tags.filter(({ kind }) => kind === chart.kind)} />
  ) : null;
}

/** @param {{selection: Selection, tagged: TaggedRun[]}} props */
export function Enlarged(props) {
  const [{ open, of }] = useView();
  return open ? <Opened {...props} open={open} of={of} /> : null;
}
