// One kind of chart, in groups that fold. Small groups share a row, and stretch to fill it.

import { useView } from "../../hooks/services.js";
import { formatInteger } from "../../model/format.js";
import { toggled } from "../../model/lists.js";
import { Card } from "./Card.jsx";

/** @import { ComponentChildren } from "preact" */
/** @import { ChartGroup } from "../../model/board.js" */

const MIN_CARD_PX = 340;

/**
 * @param {{title: string, groups: ChartGroup[], width: number, children: ComponentChildren}} props
 */
export function Section({ title, groups, width, children: aside }) {
  const [{ closed }, updateView] = useView();
  const columns = Math.max(Math.floor(width / MIN_CARD_PX), 1);

  // With no prefix anywhere, the section's own title says it all.
  const headed = groups.length > 1 || groups[0].prefix !== "";

  return (
    <section class="section" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {aside}
      </header>
      <div class="groups" style={{ "--columns": String(columns) }}>
        {groups.map(({ id, prefix, charts }) => {
          const open = !headed || !closed.includes(id);
          const span = open ? Math.min(charts.length, columns) : columns;

          return (
            <div key={id} class="group" style={{ "--span": String(span) }}>
              {headed && (
                <h3>
                  <button
                    aria-expanded={open}
                    onClick={() => updateView({ closed: toggled(closed, id) })}
                  >
                    <span class="clip">{prefix || "general"}</span>
                    <span class="muted">{formatInteger(charts.length)}</span>
                  </button>
                </h3>
              )}
              {open && (
                <div class="cards">
                  {charts.map((chart) => (
                    <Card key={chart.key} chart={chart} />
                  ))}
                </div>
              )}
            </div>
          );
        })}
      </div>
    </section>
  );
}
