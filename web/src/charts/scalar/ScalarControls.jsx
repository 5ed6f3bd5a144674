// The settings that all scalar charts share.

import { useView } from "../../hooks/services.js";
import { MAX_SMOOTH } from "../../state/view.js";
import { Segments, Select } from "../../widgets/Controls.jsx";

/** @import { XAxis } from "../../api/types.js" */
/** @import { View } from "../../state/view.js" */

/** The slider's stops, which crowd toward 1, where a small change matters most. */
const WEIGHTS = [0, 0.2, 0.4, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.97, 0.98, 0.99, MAX_SMOOTH];

export function ScalarControls() {
  const [view, updateView] = useView();

  /** A zoom means nothing on another axis. Histograms stay on steps, and keep theirs. */
  function setAxis(/** @type {XAxis} */ x) {
    updateView({ x, zoom: new Map([...view.zoom].filter(([id]) => !id.startsWith("scalar:"))) });
  }

  return (
    <div class="controls">
      <label class="control smoothing">
        <span>Smooth</span>
        <input
          type="range"
          aria-label="Smoothing"
          aria-valuetext={String(view.smooth)}
          max={WEIGHTS.length - 1}
          value={WEIGHTS.findIndex((weight) => weight >= view.smooth)}
          onInput={(event) => updateView({ smooth: WEIGHTS[event.currentTarget.valueAsNumber] })}
        />
        <span aria-hidden="true">{view.smooth || "off"}</span>
      </label>
      <Select
        label="X axis"
        value={view.x}
        options={{ step: "Step", relative: "Relative", time: "Wall time" }}
        onChange={setAxis}
      />
      <Select
        label="Clip"
        value={view.clip}
        options={{ extremes: "Extremes", outliers: "Outliers", off: "Nothing" }}
        onChange={(clip) => updateView({ clip })}
      />
      <Segments
        label="Y axis"
        value={view.y}
        options={{ linear: "Linear", log: "Log" }}
        onChange={(y) => updateView({ y })}
      />
    </div>
  );
}

/**
 * @param {View} _view
 * @param {boolean} grouped
 */
export function scalarHint(_view, grouped) {
  return grouped ? "Mean and standard deviation of each group" : "Drag across a chart to zoom";
}
