// The slider below a chart that shows one step at a time.

import { formatSteps } from "../../model/format.js";

/** @import { Slider } from "./stepped.js" */

export const SLIDER_PX = 32;

/** A pointer cannot hit each of more stops than this, so they get buttons that go one by one. */
const MAX_STOPS_TO_HIT = 50;

/** @param {{tag: string, slider: Slider}} props */
export function StepSlider({ tag, slider: { stops, index, step, moveTo } }) {
  const last = stops.length - 1;

  /** @type {(label: string, sign: string, to: number) => import("preact").ComponentChild} */
  const nudge = (label, sign, to) =>
    stops.length > MAX_STOPS_TO_HIT && (
      <button
        class={sign}
        aria-label={label}
        title={label}
        tabIndex={-1}
        disabled={to < 0 || to > last}
        onClick={() => moveTo(to)}
      />
    );

  return (
    <div class="media-step" style={{ height: SLIDER_PX }}>
      <span>{formatSteps(step, step)}</span>
      {nudge("Previous step", "back", index - 1)}
      {last > 0 && (
        <input
          type="range"
          aria-label={`Step of ${tag}`}
          aria-valuetext={formatSteps(stops[index], stops[index])}
          max={last}
          value={index}
          onInput={(event) => moveTo(event.currentTarget.valueAsNumber)}
        />
      )}
      {nudge("Next step", "on", index + 1)}
    </div>
  );
}
