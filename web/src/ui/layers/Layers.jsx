// One run's layers from input to output: a row for each, with a column for each part that it logs.

import { useServices, useView } from "../../hooks/services.js";
import { formatCount } from "../../model/format.js";
import { labelOf } from "../../model/labels.js";
import { layerRows, PARTS, searchRows } from "../../model/layers.js";
import { Select } from "../../widgets/Controls.jsx";
import { usePages } from "../../widgets/pages.jsx";
import { RunName, slotColour } from "../../widgets/RunLabels.jsx";
import { Row } from "./Row.jsx";

/** @import { RunLayers } from "../../api/types.js" */
/** @import { Selection } from "../../hooks/selection.js" */

/**
 * The run that the URL names, or else the first with a finding on a layer, or else the first.
 *
 * @param {RunLayers[]} layered
 * @param {Selection} selection
 * @param {string} wanted
 */
function chooseRun(layered, { runs }, wanted) {
  const byName = new Map(layered.map(({ name, layers }) => [name, layers]));
  const choices = runs.flatMap((run) => {
    const layers = byName.get(run.name);
    return layers?.length ? { run, layers } : [];
  });

  const chosen =
    choices.find(({ run }) => run.name === wanted) ??
    choices.find(({ run, layers }) =>
      layerRows(layers, run).some((row) => row.findings.length > 0),
    ) ??
    choices.at(0);
  return { names: choices.map(({ run }) => run.name), chosen };
}

/** @param {{selection: Selection, query: {data?: RunLayers[], error?: Error}}} props */
export function Layers({ selection, query: { data = [], error } }) {
  const [view, updateView] = useView();
  const feed = useServices().feed.get();
  const { names, chosen } = chooseRun(data, selection, view.layers);
  const rows = chosen ? searchRows(layerRows(chosen.layers, chosen.run), view.search) : [];
  const [shown, more] = usePages(rows);
  if (!chosen) {
    return <p class="board-blank">{error?.message}</p>;
  }

  const { run, layers } = chosen;
  const parts = Object.keys(PARTS).filter((part) =>
    layers.some(({ series }) => series.some((one) => one.part === part)),
  );

  return (
    <div class="board">
      <section class="section" aria-label="Layers">
        <header class="layers-title">
          <h2>{formatCount(layers.length, "layer")}</h2>
          {names.length > 1 ? (
            <Select
              label="Layers of"
              value={run.name}
              options={Object.fromEntries(names.map((name) => [name, labelOf(feed, name)]))}
              onChange={(name) => updateView({ layers: name })}
            />
          ) : (
            <RunName name={run.name} />
          )}
          <span class="muted">
            Input first. Each picture is over steps, with its newest typical size beside it.
          </span>
        </header>
        {rows.length === 0 ? (
          <p class="board-blank">No layer of this run matches the search.</p>
        ) : (
          <div
            class="layers"
            style={{
              "--parts": parts.length,
              "--ink": slotColour(selection.slotOf.get(run.name) ?? 0),
            }}
          >
            <div class="layer layers-head" aria-hidden="true">
              <span>Layer</span>
              {parts.map((part) => (
                <span key={part}>{PARTS[part]}</span>
              ))}
            </div>
            <ol key={run.name}>
              {shown.map((row) => (
                <Row key={row.name} {...{ run, row, parts }} />
              ))}
            </ol>
          </div>
        )}
        {more}
      </section>
    </div>
  );
}
