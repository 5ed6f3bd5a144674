// One kind of chart, in groups that fold. Small groups share a row, so that a lone chart does not
// leave the rest of one blank.

import { useView } from "../../hooks/services.js";
import { formatInteger } from "../../model/format.js";
import { Card } from "./Card.jsx";

/** @import { Group } from "../../model/board.js" */
/** @import { ChartBody } from "./Card.jsx" */

const MIN_CARD_PX = 340;
const MIN_COLUMNS_WHEN_FEW = 2;

/** @param {{title: string, groups: Group[], Body: ChartBody, perRun: boolean, width: number}} props */
export function Section({ title, groups, Body, perRun, width }) {
  const [{ closed }, updateView] = useView();

  const total = groups.reduce((sum, group) => sum + group.charts.length, 0);
  const fitting = Math.max(Math.floor(width / MIN_CARD_PX), 1);
  const columns = Math.min(fitting, Math.max(total, MIN_COLUMNS_WHEN_FEW));

  /** @param {string} id */
  function toggle(id) {
    updateView({
      closed: closed.includes(id) ? closed.filter((other) => other !== id) : [...closed, id],
    });
  }

  return (
    <section class="section" aria-label={title}>
      <header>
        <h2>{title}</h2>
        <span class="muted">Drag across a chart to zoom</span>
      </header>
      <div class="grid" style={{ "--columns": String(columns) }}>
        {groups.map(({ id, prefix, charts }) => {
          const open = !closed.includes(id);
          const span = Math.min(charts.length, columns);

          return (
            <div key={id} class="group" style={{ "--columns": String(span) }}>
              <h3>
                <button aria-expanded={open} onClick={() => toggle(id)}>
                  <span class="clip">{prefix || "no prefix"}</span>
                  <span class="muted">{formatInteger(charts.length)}</span>
                </button>
              </h3>
              {open && (
                <div class="grid">
                  {charts.map((chart) => (
                    <Card key={chart.key} chart={chart} Body={Body} perRun={perRun} />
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
