// One kind of chart, in groups that fold. Small groups share a row, and stretch to fill it.

import { useView } from "../../hooks/services.js";
import { formatInteger } from "../../model/format.js";
import { Card } from "./Card.jsx";

/** @import { Group } from "../../model/board.js" */
/** @import { ChartBody } from "./Card.jsx" */

const MIN_CARD_PX = 340;

/**
 * @param {object} props
 * @param {string} props.title
 * @param {Group[]} props.groups
 * @param {ChartBody} props.Body
 * @param {boolean} props.perRun Whether each card shows a single run, and so names it.
 * @param {number} props.width
 */
export function Section({ title, groups, Body, perRun, width }) {
  const [{ closed }, updateView] = useView();

  const columns = Math.max(Math.floor(width / MIN_CARD_PX), 1);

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
      <div class="groups" style={{ "--columns": String(columns) }}>
        {groups.map(({ id, prefix, charts }) => {
          const open = !closed.includes(id);
          const span = Math.min(charts.length, columns);

          return (
            <div key={id} class="group" style={{ "--span": String(span) }}>
              <h3>
                <button aria-expanded={open} onClick={() => toggle(id)}>
                  <span class="clip">{prefix || "no prefix"}</span>
                  <span class="muted">{formatInteger(charts.length)}</span>
                </button>
              </h3>
              {open && (
                <div class="cards">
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
