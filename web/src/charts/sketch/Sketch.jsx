// Small pictures with no axes. The words beside them say the same, so screen readers skip them.

import { barScale } from "../../model/layers.js";
import { layOutSketch } from "../../model/sketch.js";

/** @import { ComponentChildren } from "preact" */
/** @import { LayerSeries } from "../../api/types.js" */
/** @import { Sketch } from "../../model/sketch.js" */

/** The share of its place that a bar fills. */
const BAR_WIDTH = 0.7;

/** @param {{children?: ComponentChildren}} props Drawn in a square of 100, which is stretched. */
function Square({ children }) {
  return (
    <svg class="sketch" viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
      {children}
    </svg>
  );
}

/** @param {{sketch: Sketch | undefined, step: number | null}} props It marks the step. */
export function LineSketch({ sketch, step }) {
  const paths = sketch?.points.length ? layOutSketch(sketch, step) : {};
  return (
    <Square>
      {Object.entries(paths).map(
        ([name, d]) => d && <path key={name} class={`sketch-${name}`} d={d} />,
      )}
    </Square>
  );
}

/** @param {{bars: LayerSeries[], tag: string}} props The tag's bar stands out. */
export function BarSketch({ bars, tag }) {
  const heightOf = barScale(bars);
  const place = 100 / bars.length;

  return (
    <Square>
      {bars.map((series, i) => (
        <rect
          key={series.tag}
          class={series.tag === tag ? "marked" : undefined}
          x={place * (i + (1 - BAR_WIDTH) / 2)}
          y={100 * (1 - heightOf(series))}
          width={place * BAR_WIDTH}
          height={100 * heightOf(series)}
        />
      ))}
    </Square>
  );
}
