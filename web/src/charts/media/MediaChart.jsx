// One run's texts, images or audio of one tag, a step at a time.

import { useState } from "preact/hooks";
import { useServices } from "../../hooks/services.js";
import { formatInteger, formatSteps } from "../../model/format.js";
import { Blank } from "../plot/Overlays.jsx";
import { useStepped } from "./stepped.js";
import { StepSlider } from "./StepSlider.jsx";

/** @import { FunctionComponent } from "preact" */
/** @import { MediaPoint } from "../../api/types.js" */
/** @import { ChartProps } from "../types.js" */

/**
 * @typedef {object} ItemProps
 * @property {MediaPoint} point
 * @property {string} name For those who cannot see it.
 * @property {() => void} hold Keeps a newer step from taking its place.
 */

/** A writer that is given no step logs everything at step 0. More than this wait for a click. */
const MAX_ITEMS = 500;

/** @param {ChartProps & {Item: FunctionComponent<ItemProps>}} props */
export function MediaChart({ chart, size, Item }) {
  const { api } = useServices();
  const [showsAll, setShowsAll] = useState(false);
  const { tag, kind } = chart;

  const { slider, data, isLate, query } = useStepped(chart, async (step, series, signal) => ({
    points: await api.media({ runs: series.map(({ run }) => run), tag, kind, step }, signal),
    hasParts: series.length > 1,
  }));
  if (!slider) {
    return <Blank query={query} />;
  }

  const name = `${tag} at ${formatSteps(slider.step, slider.step)}`;
  const { points = [], hasParts } = data ?? {};
  const shown = showsAll ? points : points.slice(0, MAX_ITEMS);

  return (
    <div class="media" style={{ height: size.height }}>
      <div
        class={`media-items ${kind}`}
        tabIndex={0}
        role="group"
        aria-label={name}
        aria-busy={isLate && Boolean(data)}
      >
        {points.length === 0 && <Blank query={{ ...query, data }} />}
        {shown.length < points.length && (
          <button class="link" onClick={() => setShowsAll(true)}>
            The first {MAX_ITEMS}. Show all {formatInteger(points.length)}
          </button>
        )}
        {shown.map((point, i) => (
          <div class="media-item" key={i}>
            {hasParts && <p class="media-part muted clip">{point.run}</p>}
            {point.error === undefined ? (
              <Item point={point} name={name} hold={slider.hold} />
            ) : (
              <p class="media-error">Could not read this: {point.error}.</p>
            )}
          </div>
        ))}
      </div>
      <StepSlider tag={tag} slider={slider} />
    </div>
  );
}
