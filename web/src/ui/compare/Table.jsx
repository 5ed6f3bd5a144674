// A sortable table with a row for each run or group, and the best value of each metric marked.

import { useMemo, useState } from "preact/hooks";
import { useView } from "../../hooks/services.js";
import { formatCount, formatInteger, formatValue } from "../../model/format.js";
import { groupBy } from "../../model/lists.js";
import { bestValues, nextSort, tableRows } from "../../model/table.js";
import { toneOf } from "../../model/verdict.js";
import { RunName, StateBadge, PathName } from "../../widgets/RunLabels.jsx";
import { RunCheckbox } from "../runs/RunCheckbox.jsx";

/** @import { Selection } from "../../hooks/selection.js" */
/** @import { Cell, Column } from "../../model/table.js" */

const PAGE_ROWS = 50;
const DIGITS = 4;

/** @param {Column} column */
function classOf({ label, metric }) {
  return metric !== undefined && label === "last" ? "divided" : "";
}

/** @param {{column: Column}} props */
function Heading({ column }) {
  const [{ sort }, updateView] = useView();
  const { id, label, metric } = column;
  const order = sort === id ? "ascending" : sort === `-${id}` ? "descending" : undefined;

  return (
    <th scope="col" aria-sort={order} class={classOf(column)}>
      <button
        aria-label={metric === undefined ? label : `${label} ${metric}`}
        onClick={() => updateView({ sort: nextSort(sort, column) })}
      >
        {label}
      </button>
    </th>
  );
}

/** @param {{column: Column, cell: Cell, best: boolean}} props */
function Value({ column, cell: { value, deviation, mixed }, best }) {
  let text = value ?? "–";
  if (typeof value === "number") {
    text = column.id === "step" ? formatInteger(value) : formatValue(value, DIGITS);
  }

  const bad = typeof value === "number" && !Number.isFinite(value);
  const tone = bad ? "bad" : mixed || value === undefined ? "muted" : "";
  return (
    <td
      class={`${classOf(column)} ${tone}`}
      title={value === undefined ? undefined : String(value)}
    >
      {best ? <mark title="The best in this column">{text}</mark> : text}
      {deviation !== undefined && <small> ± {formatValue(deviation, 2)}</small>}
    </td>
  );
}

/** @param {{selection: Selection, columns: Column[]}} props */
export function Table({ selection: { listed, slots }, columns }) {
  const [{ sort }] = useView();
  const [limit, setLimit] = useState(PAGE_ROWS);

  const { rows, best } = useMemo(() => {
    const sorted = tableRows(listed, columns, sort);
    return { rows: sorted, best: bestValues(sorted, columns) };
  }, [listed, columns, sort]);

  const metrics = groupBy(columns, (column) => column.metric);

  return (
    <div class="table-box" tabIndex={0} role="group" aria-label="Table of runs">
      <table>
        <thead>
          <tr>
            {[...metrics].map(([metric, { length }]) =>
              metric === undefined ? (
                <td key="" colSpan={length} />
              ) : (
                <th key={`:${metric}`} scope="colgroup" colSpan={length} class="divided">
                  <PathName path={metric} />
                </th>
              ),
            )}
          </tr>
          <tr>
            {columns.map((column) => (
              <Heading key={column.id} column={column} />
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.slice(0, limit).map(({ entry, cells }) => (
            <tr key={entry.name}>
              <th scope="row">
                <label>
                  <RunCheckbox name={entry.name} slots={slots} />
                  <RunName name={entry.name} />
                  {entry.members && <small>{formatCount(entry.members.length, "run")}</small>}
                  {toneOf(entry) !== "ok" && <StateBadge run={entry} />}
                </label>
              </th>
              {columns.map(
                (column, i) =>
                  i > 0 && (
                    <Value
                      key={column.id}
                      column={column}
                      cell={cells[i]}
                      best={cells[i].value === best[i]}
                    />
                  ),
              )}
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
