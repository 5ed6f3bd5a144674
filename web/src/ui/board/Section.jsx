// One kind of chart, in groups that fold. Small groups share a row, and stretch to fill it.

import { useMemo } from "preact/hooks";
import { useView } from "../../hooks/services.js";
import { formatInteger } from "../../model/format.js";
import { shortPaths } from "../../model/names.js";
import { OVERVIEW } from "../../model/sections.js";
import { usePages } from "../../widgets/pages.jsx";
import { Card } from "./Card.jsx";

/** @import { ComponentChildren } from "preact" */
/** @import { ChartGroup } from "../../model/sections.js" */

const MIN_CARD_PX = 340;

/** @param {{group: ChartGroup, headed: boolean, columns: number}} props */
function Group({ group: { id, prefix, charts, folded }, headed, columns }) {
  const [{ closed, opened, zoom }, updateView] = useView();
  const [shown, more] = usePages(charts);

  // The same elements are not rendered again, and there can be hundreds.
  const cards = useMemo(() => {
    const briefs = shortPaths(shown.map(({ title }) => title));
    return shown.map((chart) => (
      <Card
        key={chart.key}
        chart={chart}
        brief={briefs.get(chart.title)}
        latest={id === OVERVIEW}
      />
    ));
  }, [charts, shown.length]);

  // A link that zooms a chart must show it.
  const startsOpen = !folded || shown.some((chart) => zoom.has(chart.id));
  const open = !headed || ((startsOpen || opened.includes(id)) && !closed.includes(id));
  const span = open ? Math.min(charts.length, columns) : columns;

  function toggle() {
    const others = (/** @type {string[]} */ ids) => ids.filter((other) => other !== id);
    updateView({
      closed: open && startsOpen ? [...closed, id] : others(closed),
      opened: !open && folded ? [...others(opened), id] : others(opened),
    });
  }

  // Four charts are better as two rows of two than as three and one.
  const across = charts.length === 4 && span === 3 ? 2 : span;

  return (
    <div class="group" style={{ "--span": String(span), "--across": String(across) }}>
      {headed && (
        <h3>
          <button aria-expanded={open} onClick={toggle}>
            <span class="clip">{prefix || "general"}</span>
            <span class="muted">{formatInteger(charts.length)}</span>
          </button>
        </h3>
      )}
      {open && (
        <div class={charts.every((chart) => chart.single) ? "cards singles" : "cards"}>{cards}</div>
      )}
      {open && more}
    </div>
  );
}

/**
 * @param {{title: string, groups: ChartGroup[], width: number, children: ComponentChildren}} props
 */
export function Section({ title, groups, width, children: aside }) {
  const [shown, more] = usePages(groups);
  const columns = Math.max(Math.floor(width / MIN_CARD_PX), 1);

  // With no prefix anywhere, the section's own title says it all.
  const headed = groups.length > 1 || groups[0].prefix !== "";

  return (
    <section class={title === OVERVIEW ? "section overview" : "section"} aria-label={title}>
      <header>
        <h2>{title}</h2>
        {aside}
      </header>
      <div class="groups" style={{ "--columns": String(columns) }}>
        {shown.map((group) => (
          <Group key={group.id} {...{ group, headed, columns }} />
        ))}
      </div>
      {more}
    </section>
  );
}
