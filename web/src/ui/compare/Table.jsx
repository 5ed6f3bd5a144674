// A sortable table with a row for each run or group, and the best value of each metric marked.

import { useMemo, useState } from "preact/hooks";
import { useServices } from "../../hooks/services.js";
import { formatCount } from "../../model/format.js";
import { bestValue, nextSort } from "../../model/table.js";
import { toneOf } from "../../model/verdict.js";
import { RunName, StateBadge } from "../../widgets/RunLabels.jsx";
import { RunCheckbox } from "../runs/RunCheckbox.jsx";

/** @import { Entry } from "../../model/runs.js" */
/** @import { Slots } from "../../model/slots.js" */
/** @import { Column } from "../../model/table.js" */

const PAGE_ROWS = 50;

/** @param {string} tag Tags differ anywhere, so a long one is wrapped at its slashes, and not cut. */
function breakable(tag) {
  return tag.split("/").flatMap((word, i) => (i > 0 ? ["/", <wbr key={i} />, word] : word));
}

/** @param {{column: Pick<Column, "id" | "label" | "metric">, sort: string, divided?: boolean}} props */
function Heading({ column, sort, divided }) {
  const { view } = useServices();
  const { id, label, metric } = column;
  const order = sort === id ? "ascending" : sort === `-${id}` ? "descending" : undefined;

  return (
    <th scope="col" aria-sort={order} class={divided ? "divided" : undefined}>
      <button title={metric?.label} onClick={() => view.update({ sort: nextSort(sort, column) })}>
        {metric && <strong>{breakable(metric.tag)}</strong>}{" "}
        <span>{metric?.part ? `${metric.part}, ${label}` : label}</span>
      </button>
    </th>
  );
}

/** @param {{column: Column, entry: Entry, best: number | null, divided?: boolean}} props */
export function Value({ column, entry, best, divided }) {
  const value = column.value(entry);
  const { text, detail, exact } = column.cell(entry);
  const bad = typeof value === "number" && !Number.isFinite(value);
  const tone = bad ? "bad" : value === undefined ? "muted" : "";

  return (
    <td class={divided ? `divided ${tone}` : tone} title={exact ?? value?.toString()}>
      {value === best ? <mark title="The best value">{text}</mark> : text}
      {detail && <small> {detail}</small>}
    </td>
  );
}

/** @param {{rows: Entry[], columns: Column[], sort: string, slots: Slots}} props */
export function Table({ rows, columns, sort, slots }) {
  const [limit, setLimit] = useState(PAGE_ROWS);
  const best = useMemo(() => columns.map((column) => bestValue(rows, column)), [rows, columns]);
  const firstSetting = columns.findIndex(({ metric }) => !metric);

  return (
    <div class="table-box" tabIndex={0} role="group" aria-label="Table of runs">
      <table>
        <thead>
          <tr>
            <Heading column={{ id: "name", label: "name" }} sort={sort} />
            {columns.map((column, i) => (
              <Heading key={column.id} {...{ column, sort }} divided={i === firstSetting} />
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.slice(0, limit).map((entry) => (
            <tr key={entry.name}>
              <th scope="row">
                <label>
                  <RunCheckbox name={entry.name} slots={slots} />
                  <RunName name={entry.name} only={entry.only} />
                  {toneOf(entry) !== "ok" && <StateBadge run={entry} />}
                </label>
              </th>
              {columns.map((column, i) => (
                <Value
                  key={column.id}
                  {...{ column, entry }}
                  best={best[i]}
                  divided={i === firstSetting}
                />
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length > limit && (
        <button class="link" onClick={() => setLimit(limit * 2)}>
          {formatCount(rows.length - limit, "more row")}
        </button>
      )}
    </div>
  );
}
