// What a precision-recall chart says at the pointer: each curve's threshold and counts there.

import { formatInteger, formatSteps, formatValue } from "../../model/format.js";
import { nearestPoint } from "../../model/precision.js";
import { RunName, slotColour, Swatch } from "../../widgets/RunLabels.jsx";
import { Crosshair, Tooltip } from "../plot/Overlays.jsx";

/** @import { Frame } from "../../model/frame.js" */
/** @import { CurvePoint } from "../../model/precision.js" */
/** @import { Pointer } from "../plot/Plot.jsx" */
/** @import { Curve } from "./scene.js" */

/** More would not fit on the screen. */
const MAX_ROWS = 12;
const DIGITS = 3;

/** @param {CurvePoint} point */
function describeCounts({ true_positives, false_positives, true_negatives, false_negatives }) {
  const counts = {
    TP: true_positives,
    FP: false_positives,
    TN: true_negatives,
    FN: false_negatives,
  };

  // Weights make fractions of them.
  return Object.entries(counts)
    .map(([name, n]) => `${name} ${Number.isInteger(n) ? formatInteger(n) : formatValue(n)}`)
    .join(" · ");
}

/** @param {{curves: Curve[], step: number, frame: Frame, pointer: Pointer}} props */
export function Readout({ curves, step, frame, pointer }) {
  const { area } = frame;
  const precision = frame.y.valueAt(pointer.top);
  const all = curves.map((curve) => {
    const point = nearestPoint(curve.points, pointer.x, precision);
    const [left, top] = [frame.x.place(point.recall), frame.y.place(point.precision)];
    return {
      curve,
      point,
      left,
      top,
      distance: Math.hypot(left - pointer.left, top - pointer.top),
    };
  });
  const rows = all
    .sort((a, b) => a.distance - b.distance)
    .slice(0, MAX_ROWS)
    .sort((a, b) => a.top - b.top);

  return (
    <>
      <Crosshair frame={frame} at={pointer.x} />
      {rows
        .filter(({ left }) => left >= area.left && left <= area.right)
        .filter(({ top }) => top >= area.top && top <= area.bottom)
        .map(({ curve, left, top }) => (
          <div class="plot-dot" style={{ left, top, background: slotColour(curve.run.slot) }} />
        ))}
      <Tooltip pointer={pointer} title={formatSteps(step, step)}>
        <div class="precision-rows">
          <span class="precision-head muted">threshold</span>
          <span class="muted">precision</span>
          <span class="muted">recall</span>
          {rows.map(({ curve, point }) => (
            <>
              <Swatch slot={curve.run.slot} dash={curve.dash} />
              <span class="tooltip-line">
                <RunName name={curve.run.name} /> {curve.label}
              </span>
              <strong>{formatValue(point.thresholds, DIGITS)}</strong>
              <strong>{formatValue(point.precision, DIGITS)}</strong>
              <strong>{formatValue(point.recall, DIGITS)}</strong>
              <span class="precision-counts muted">
                {describeCounts(point)}
                {curve.step !== step && ` · at ${formatSteps(curve.step, curve.step)}`}
              </span>
            </>
          ))}
        </div>
        {all.length > rows.length && (
          <div class="muted">and {all.length - rows.length} further from the pointer</div>
        )}
      </Tooltip>
    </>
  );
}
