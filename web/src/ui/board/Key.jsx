// What each pattern of dashes on a chart stands for.

import { keyOf } from "../../model/board.js";
import { dashPattern } from "../../model/dashes.js";
import { formatCount } from "../../model/format.js";
import { IconButton } from "../../widgets/Controls.jsx";
import { PathName } from "../../widgets/RunLabels.jsx";

/** @import { ComponentChildren } from "preact" */
/** @import { Chart } from "../../model/board.js" */

export const UNEVEN_STEPS = "Steps may count different things";

/** @param {{chart: Chart, onRemove?: (tag: string) => void, children?: ComponentChildren}} props */
export function Key({ chart, onRemove, children }) {
  const entries = keyOf(chart);
  const { omitted = [] } = chart;
  if (entries.length === 0 && !children) {
    return null;
  }

  return (
    <div class="key">
      {entries.map(({ dash, label, tags }) => (
        <span class="key-entry" key={dash}>
          <svg viewBox="0 0 24 2" aria-hidden="true">
            <path d="M0 1h24" stroke-dasharray={dashPattern(dash).join(" ")} />
          </svg>
          <PathName path={label} />
          {onRemove && chart.tags.length > 1 && tags.length === 1 && (
            <IconButton
              icon="close"
              label={`Remove ${tags[0]}`}
              onClick={() => onRemove(tags[0])}
            />
          )}
        </span>
      ))}
      {chart.uneven && (
        <span class="uneven" title="One line ends far before another of the same run">
          {UNEVEN_STEPS}
        </span>
      )}
      {omitted.length > 0 && (
        <span class="uneven" title={omitted.join(", ")}>
          No room for {formatCount(omitted.length, "more tag")}
        </span>
      )}
      {children}
    </div>
  );
}
