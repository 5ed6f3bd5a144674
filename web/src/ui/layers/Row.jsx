// One layer: a picture and a size for each of its series, and its findings. Each opens a chart.

import { useRef } from "preact/hooks";
import { loadSketch } from "../../charts/sketch/load.js";
import { LineSketch } from "../../charts/sketch/Sketch.jsx";
import { useNearScreen } from "../../hooks/element.js";
import { useChartOpener } from "../../hooks/opener.js";
import { useQuery } from "../../hooks/query.js";
import { useServices } from "../../hooks/services.js";
import { formatInteger } from "../../model/format.js";
import { describeSize, PARTS, SHARE } from "../../model/layers.js";
import { bareMessage } from "../../model/verdict.js";
import { PathName } from "../../widgets/RunLabels.jsx";

/** @import { Finding } from "../../api/types.js" */
/** @import { LayerCell, LayerRow } from "../../model/layers.js" */
/** @import { FoldedRun } from "../../model/runs.js" */

/** @param {Finding} [finding] */
function toneClass(finding) {
  return finding ? `flagged ${finding.severity ?? "noted"}` : "";
}

/** @param {{run: FoldedRun, cell: LayerCell}} props */
function CellSketch({ run, cell: { series, finding } }) {
  const { api } = useServices();
  const question = { runs: run.folders, tag: series.tag, kind: series.kind };

  // Layers are logged less often than the run changes, so their own steps say when to ask again.
  const { data } = useQuery((signal) => loadSketch(api, question, signal), question, [
    series.last_step,
    series.size,
  ]);
  const step = finding?.step ?? null;
  const whole = data && series.part === SHARE;
  return <LineSketch sketch={whole ? { ...data, range: [0, 1], log: false } : data} step={step} />;
}

/** @param {{run: FoldedRun, cell: LayerCell, near: boolean}} props */
function Cell({ run, cell, near }) {
  const openChart = useChartOpener();
  const { series, label, bar, finding } = cell;
  const size = describeSize(series);

  return (
    <button
      class={`layer-cell ${toneClass(finding)}`}
      title={series.tag}
      aria-label={`${series.tag}: ${size}`}
      onClick={() => openChart({ ...series, run, at: finding?.step ?? null })}
    >
      <span class="layer-picture">{near && <CellSketch run={run} cell={cell} />}</span>
      <span class="layer-size" style={{ "--bar": bar }}>
        {label && <small class="clip">{label}</small>}
        {size}
      </span>
    </button>
  );
}

/** @param {{run: FoldedRun, row: LayerRow, finding: Finding}} props */
function FindingLine({ run, row, finding }) {
  const openChart = useChartOpener();
  const { kind, tag, step = null } = finding;
  const { series } = row.cells.find((cell) => cell.series.tag === tag) ?? row.cells[0];

  return (
    <button
      class={`finding ${toneClass(finding)}`}
      onClick={() => openChart({ ...series, run, at: step })}
    >
      <span class="state-badge">{kind}</span>{" "}
      {step !== null && <span class="finding-step">step {formatInteger(step)}</span>}{" "}
      <strong>{tag}</strong> <span>{bareMessage(finding)}</span>
    </button>
  );
}

/** @param {{run: FoldedRun, row: LayerRow, parts: string[]}} props */
export function Row({ run, row, parts }) {
  const ref = useRef(/** @type {HTMLLIElement | null} */ (null));
  const near = useNearScreen(ref);

  return (
    <li class={`layer ${toneClass(row.findings[0])}`} ref={ref} aria-label={row.name}>
      <h3>
        <PathName path={row.name} />
      </h3>
      {parts.map((part) => (
        <div key={part} class="layer-part" data-part={PARTS[part]}>
          {row.cells
            .filter(({ series }) => series.part === part)
            .map((cell) => (
              <Cell key={cell.series.kind + cell.series.tag} {...{ run, cell, near }} />
            ))}
        </div>
      ))}
      {row.findings.map((finding) => (
        <FindingLine key={finding.kind} {...{ run, row, finding }} />
      ))}
    </li>
  );
}
