// What a scalar chart says at the pointer: a dot on each line, and the values in order.

import { formatDateTime, formatElapsed, formatInteger, formatSteps } from "../../model/format.js";
import { describeBucket, readTraces } from "../../model/traces.js";
import { RunName, slotColour, Swatch } from "../../widgets/RunLabels.jsx";
import { Crosshair, Tooltip } from "../plot/Overlays.jsx";

/** @import { XAxis } from "../../api/types.js" */
/** @import { ValueFormat } from "../../model/format.js" */
/** @import { Frame } from "../../model/frame.js" */
/** @import { Bucket, Trace } from "../../model/traces.js" */
/** @import { Pointer } from "../plot/Plot.jsx" */

/**
 * @param {Bucket} focus
 * @param {XAxis} xMode
 */
function describePlace({ x, span, steps }, xMode) {
  if (xMode === "step") {
    return formatSteps(...steps);
  }
  return xMode === "time" ? formatDateTime(x) : formatElapsed(x, span[1] - span[0]);
}

/**
 * @param {{traces: Trace[], superseded: Trace[], frame: Frame, pointer: Pointer,
 *   format: ValueFormat}} props
 */
export function Readout({ traces, superseded, frame, pointer, format }) {
  const { focus, rows } = readTraces([...traces, ...superseded], pointer.x);
  const [top, bottom] = frame.between;
  const pooled = focus.across ? " · mean ± deviation" : focus.count > 1 ? " · mean, range" : "";

  /** @param {Bucket} bucket */
  function describeStep({ span, steps }) {
    if (frame.xMode !== "step") {
      return `step ${formatInteger(steps[1])}`;
    }
    return span[1] < focus.span[0] || span[0] > focus.span[1]
      ? `at ${formatInteger(steps[0])}`
      : "";
  }

  return (
    <>
      <Crosshair frame={frame} at={focus.x} />
      {rows.map(({ trace, bucket: { x, finite } }, i) => {
        const y = finite ? frame.y.place(finite.line) : NaN;
        const style = { left: frame.x.place(x), top: y, background: slotColour(trace.run.slot) };
        return y >= top && y <= bottom && <div key={i} class="plot-dot" style={style} />;
      })}
      <Tooltip pointer={pointer} title={describePlace(focus, frame.xMode) + pooled}>
        <div class="tooltip-rows">
          {rows.map(({ trace, bucket }, i) => {
            const { value, detail, bad } = describeBucket(bucket, format);
            const stale = superseded.includes(trace) && "superseded";

            return (
              <div key={i} class={`tooltip-row ${stale || ""}`}>
                <Swatch slot={trace.run.slot} />
                <RunName name={trace.run.name} />
                <strong>
                  {value} <span class="bad">{bad}</span>
                </strong>
                <span class="muted">
                  {[detail, describeStep(bucket), stale].filter(Boolean).join(" · ")}
                </span>
              </div>
            );
          })}
        </div>
      </Tooltip>
    </>
  );
}
