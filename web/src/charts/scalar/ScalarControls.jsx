// The settings of scalar charts: those of all in the toolbar, and one chart's own when enlarged.

import { useLayoutEffect, useState } from "preact/hooks";
import { useView } from "../../hooks/services.js";
import { BAND_WORDS } from "../../model/average.js";
import { parseAmount } from "../../model/format.js";
import { MAX_SMOOTH } from "../../state/view.js";
import { Menu, Select, Toggle } from "../../widgets/Controls.jsx";
import { useOwnScale } from "./scale.js";
import { XAxisSelect } from "./XAxisSelect.jsx";

/** @import { Range } from "../../api/types.js" */
/** @import { Chart } from "../../model/board.js" */
/** @import { View } from "../../state/view.js" */
/** @import { RunWithTags } from "./XAxisSelect.jsx" */

/** The slider's stops, which crowd toward 1, where a small change matters most. */
const WEIGHTS = [0, 0.2, 0.4, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.97, 0.98, 0.99, MAX_SMOOTH];

function Smoothing() {
  const [{ smooth }, updateView] = useView();

  return (
    <label class="control smoothing">
      <span>Smooth</span>
      <input
        type="range"
        aria-label="Smoothing"
        aria-valuetext={String(smooth)}
        max={WEIGHTS.length - 1}
        value={WEIGHTS.findIndex((weight) => weight >= smooth)}
        onInput={(event) => updateView({ smooth: WEIGHTS[event.currentTarget.valueAsNumber] })}
      />
      <span aria-hidden="true">{smooth || "off"}</span>
    </label>
  );
}

/** @param {{grouped: boolean}} props */
function MoreSettings({ grouped }) {
  const [view, updateView] = useView();
  const { x, xscale, clip, band } = view;
  const changed = xscale !== "linear" || clip !== "extremes" || (grouped && band !== "deviation");

  return (
    <Menu label="More settings" marked={changed}>
      {x !== "time" && (
        <Select
          label="X scale"
          value={xscale}
          options={{ linear: "Linear", log: "Logarithmic" }}
          onChange={(next) => updateView({ xscale: next })}
        />
      )}
      <Select
        label="Clip"
        value={clip}
        options={{ extremes: "Extremes", outliers: "Outliers", off: "Nothing" }}
        onChange={(next) => updateView({ clip: next })}
      />
      {grouped && (
        <Select
          label="Band"
          value={band}
          options={{ deviation: "Standard deviation", error: "Standard error", range: "Range" }}
          onChange={(next) => updateView({ band: next })}
        />
      )}
    </Menu>
  );
}

/**
 * An empty end is automatic. Ends that make no range stay in their fields, and leave the chart as it is.
 *
 * @param {{range: Range | undefined, log: boolean, onChange: (range?: Range) => void}} props
 */
function RangeFields({ range, log, onChange }) {
  const [texts, setTexts] = useState(["", ""]);
  useLayoutEffect(
    () => setTexts(range?.map((end) => (Number.isFinite(end) ? String(end) : "")) ?? ["", ""]),
    [range?.join()],
  );

  /** @param {string[]} ends */
  function read(ends) {
    const [low, high] = ends.map((text, end) =>
      text.trim() ? parseAmount(text.replace("−", "-")) : [-Infinity, Infinity][end],
    );
    const typed = [low, high].filter((_, end) => ends[end].trim());
    const valid =
      low < high &&
      typed.length > 0 &&
      typed.every((one) => Number.isFinite(one) && (one > 0 || !log));
    return valid ? /** @type {Range} */ ([low, high]) : undefined;
  }

  /** @param {string[]} ends */
  function commit(ends) {
    if (read(ends) || ends.join("") === "") {
      onChange(read(ends));
    }
  }

  const unused = texts.some(Boolean) && !read(texts);
  const hint = `One number or two${log ? " above 0" : ""}, the lower first`;
  return (
    <div class="control range-fields" role="group" aria-label="Y range" title={hint}>
      {["Y from", "to"].map((caption, end) => (
        <label key={caption} class="control">
          <span>{caption}</span>
          <input
            type="text"
            aria-label={end ? "Y to" : "Y from"}
            aria-invalid={unused && Boolean(texts[end])}
            placeholder="auto"
            autocapitalize="off"
            value={texts[end]}
            onInput={({ currentTarget: { value } }) =>
              setTexts(texts.map((text, i) => (i === end ? value : text)))
            }
            onChange={() => commit(texts)}
          />
        </label>
      ))}
    </div>
  );
}

/** @param {{runs: RunWithTags[]}} props Those that are drawn. */
export function SharedControls({ runs }) {
  const [{ y }, updateView] = useView();

  return (
    <div class="controls">
      <Smoothing />
      <XAxisSelect runs={runs} />
      <Toggle
        label="Log y"
        title="Logarithmic y axes"
        on={y === "log"}
        onChange={(log) => updateView({ y: log ? "log" : "linear" })}
      />
      <MoreSettings grouped={runs.some((run) => run.members)} />
    </div>
  );
}

/** @param {{chart: Chart}} props */
export function ScalarControls({ chart }) {
  const { log, setLog, yRange, setRange } = useOwnScale(chart);

  return (
    <div class="controls">
      <div class="controls own-controls">
        <RangeFields range={yRange} log={log} onChange={setRange} />
        <Toggle
          label="Log y"
          title="A logarithmic y axis for this chart"
          on={log}
          onChange={setLog}
        />
      </div>
      <Smoothing />
      <XAxisSelect runs={chart.runs} />
      <MoreSettings grouped={chart.runs.some((run) => run.members)} />
    </div>
  );
}

/**
 * @param {View} view
 * @param {boolean} grouped
 */
export function scalarHint({ band }, grouped) {
  return grouped
    ? `Mean and ${BAND_WORDS[band].name} of each group`
    : "Drag across a chart to zoom";
}
