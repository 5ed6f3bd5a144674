// The runs' precision-recall curves of one tag, overlaid, at the step of a slider.

import { useMemo } from "preact/hooks";
import { useServices, useView } from "../../hooks/services.js";
import { formatCount } from "../../model/format.js";
import { withEntry } from "../../model/lists.js";
import { curvePoints, isPlaced } from "../../model/precision.js";
import { useStepped } from "../media/stepped.js";
import { SLIDER_PX, StepSlider } from "../media/StepSlider.jsx";
import { aboveNotes, Blank, Notes, Note } from "../plot/Overlays.jsx";
import { Plot } from "../plot/Plot.jsx";
import { loadCurvesAtStep } from "./load.js";
import { Readout } from "./Readout.jsx";
import { precisionScene } from "./scene.js";

/** @import { MediaPoint } from "../../api/types.js" */
/** @import { Line } from "../../model/board.js" */
/** @import { ChartProps } from "../types.js" */

/**
 * The curves to draw, and what is wrong with those that were logged. Curves are never averaged, so
 * a line of several folders has one for each, named by its folder.
 *
 * @param {Line[]} lines
 * @param {Map<string, MediaPoint>} [byFolder]
 */
function toCurves(lines, byFolder = new Map()) {
  const all = lines.flatMap((line) =>
    line.folders
      .flatMap((folder) => byFolder.get(folder) ?? [])
      .map((logged, _, alike) => {
        const given = curvePoints(logged);
        const points = given.filter(isPlaced);
        const lost = given.length - points.length;
        const fault = logged.error ?? (lost > 0 && `${formatCount(lost, "point")} not finite`);
        const label = alike.length > 1 ? logged.run : line.label;
        return { ...line, label, step: logged.step, points, fault };
      }),
  );

  return {
    curves: all.filter(({ points }) => points.length > 0),
    faults: all.flatMap(({ run, fault }) => (fault ? `${run.name}: ${fault}` : [])).join("; "),
  };
}

/** @param {ChartProps} props */
export function PrecisionChart({ chart, size, zoom, onZoom }) {
  const { api } = useServices();
  const [view, updateView] = useView();
  const yRange = view.range.get(chart.id);

  const { slider, data, isLate, query } = useStepped(chart, async (step, series, signal) => ({
    step,
    folders: series.length,
    byFolder: await loadCurvesAtStep(api, chart, { step, series }, signal),
  }));
  const { step = 0, folders = 0, byFolder } = data ?? {};
  const { curves, faults } = useMemo(() => toCurves(chart.lines, byFolder), [chart, byFolder]);

  const earlier = curves.filter((curve) => curve.step !== step).length;
  const missing = folders - (byFolder?.size ?? 0);
  const note = [
    earlier > 0 && `${formatCount(earlier, "curve")} from an earlier step`,
    missing > 0 && `${formatCount(missing, "run")} with no curve yet`,
  ]
    .filter(Boolean)
    .join(", ");

  // The note comes and goes as the slider moves, and must not shake the axes.
  const { width, height } = aboveNotes(size, [faults, folders > 1 ? "note" : ""]);
  const scene = useMemo(
    () => ({
      ...precisionScene(curves, { width, height: height - SLIDER_PX }, { step, zoom, yRange }),
      notes: [faults, note],
    }),
    [curves, width, height, step, String(zoom), String(yRange), faults, note],
  );

  if (!slider) {
    return <Blank query={query} />;
  }
  return (
    <div class="media" style={{ height: size.height }}>
      <div class="precision" aria-busy={isLate && Boolean(data)}>
        {curves.length === 0 ? (
          <Blank query={{ ...query, data }} />
        ) : (
          <Plot
            {...{ chart, scene, zoom, onZoom, yRange, at: null }}
            onRange={(range) => updateView({ range: withEntry(view.range, chart.id, range) })}
          >
            {(pointer) => <Readout {...{ curves, step, pointer }} frame={scene.frame} />}
          </Plot>
        )}
        <Notes bad={faults} clipped="" />
        {note && <Note text={note} />}
      </div>
      <StepSlider tag={chart.tag} slider={slider} />
    </div>
  );
}
