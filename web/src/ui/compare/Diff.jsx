// Two runs or groups side by side: the hyperparameters in which they differ, and their metrics.

import { useServices } from "../../hooks/services.js";
import { formatCount } from "../../model/format.js";
import { differBy, hparamNames } from "../../model/hparams.js";
import { labelOf } from "../../model/labels.js";
import { trialsOf } from "../../model/runs.js";
import { bestValue, hparamColumn } from "../../model/table.js";
import { Value } from "./Table.jsx";

/** @import { Entry } from "../../model/runs.js" */
/** @import { Column } from "../../model/table.js" */

/** @param {{pair: Entry[], choices: string[], metrics: Column[]}} props */
export function Diff({ pair, choices, metrics }) {
  const { feed, view } = useServices();
  const names = pair.map(({ name }) => name);

  const settings = Object.values(hparamNames(trialsOf(pair))).flat();
  const sides = pair.map((entry) => trialsOf([entry]));
  const differing = settings
    .filter((name) => differBy(sides, name))
    .map((name) => hparamColumn(name, sides.flat()));

  /** @type {(side: number, name: string) => void} Choosing the other side's run swaps them. */
  function choose(side, name) {
    view.update({
      diff: names.map((own, i) => (i === side ? name : own === name ? names[side] : own)),
    });
  }

  return (
    <section class="section" aria-label="Diff">
      <header>
        <h2>Diff</h2>
        <span class="muted">
          {differing.length} of {formatCount(settings.length, "hyperparameter")} differ
        </span>
      </header>
      <div class="table-box diff" tabIndex={0} role="group" aria-label="Differences">
        <table>
          <thead>
            <tr>
              <td />
              {names.map((name, side) => (
                <th key={side} scope="col">
                  <select
                    aria-label={side === 0 ? "First run" : "Second run"}
                    value={name}
                    onChange={(event) => choose(side, event.currentTarget.value)}
                  >
                    {[...new Set([...choices, ...names])].map((choice) => (
                      <option key={choice} value={choice}>
                        {labelOf(feed.get(), choice)}
                      </option>
                    ))}
                  </select>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {[...differing, ...metrics].map((column) => (
              <tr key={column.id}>
                <th scope="row">
                  {column.metric?.label ?? <strong>{column.label}</strong>}
                  {column.metric && <small> {column.label}</small>}
                </th>
                {pair.map((entry) => (
                  <Value key={entry.name} {...{ column, entry }} best={bestValue(pair, column)} />
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
}
