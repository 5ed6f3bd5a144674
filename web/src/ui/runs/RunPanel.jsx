// Every run with its verdict. It is the charts' legend too, and chooses what they draw.

import { useMemo, useRef } from "preact/hooks";
import { useView } from "../../hooks/services.js";
import { formatInteger } from "../../model/format.js";
import { keep, MAX_SHOWN, show } from "../../model/selection.js";
import { Progress, RunName, slotColour, StateBadge, Swatch } from "./RunLabels.jsx";
import { VirtualList } from "./VirtualList.jsx";

/** @import { Run } from "../../api/types.js" */
/** @import { Slots } from "../../model/selection.js" */

const ROW_PX = 46;

/** @param {{run: Run, slots: Slots, onChange: (slots: Slots) => void}} props */
function RunRow({ run, slots, onChange }) {
  const slot = slots.indexOf(run.name);
  const shown = slot >= 0;
  const full = !shown && slots.length === MAX_SHOWN && !slots.includes(null);

  const toggle = () =>
    onChange(shown ? keep(slots, (name) => name !== run.name) : show(slots, [run.name]));

  return (
    <div class={shown ? "run shown" : "run"}>
      <label title={full ? `At most ${MAX_SHOWN} runs are drawn at once` : undefined}>
        <input
          type="checkbox"
          aria-label={run.name}
          checked={shown}
          disabled={full}
          onChange={toggle}
          style={{ "--colour": shown ? slotColour(slot) : "" }}
        />
        <RunName name={run.name} />
        <StateBadge state={run.state} />
        {shown && <Swatch slot={slot} />}
        <Progress run={run} />
      </label>
      <button class="link" aria-label={`Only ${run.name}`} onClick={() => onChange([run.name])}>
        only
      </button>
    </div>
  );
}

/** @param {{runs: Run[], slots: Slots}} props */
export function RunPanel({ runs, slots }) {
  const [view, updateView] = useView();
  const choose = (/** @type {Slots | null} */ next) => updateView({ runs: next });

  // Among many runs the drawn ones come first, or nobody would find them. The order is not redone
  // at each tick of a box, which would move the row from under the pointer.
  const leading = useRef(slots);
  if (view.runs === null) {
    leading.current = slots;
  }

  const listed = useMemo(() => {
    const needle = view.runFilter.toLowerCase();
    const first = new Set(runs.length > MAX_SHOWN ? leading.current : []);
    return runs
      .filter((run) => run.name.toLowerCase().includes(needle))
      .sort((a, b) => Number(first.has(b.name)) - Number(first.has(a.name)));
  }, [runs, leading.current, view.runFilter]);

  function showListed() {
    const names = listed.slice(0, MAX_SHOWN).map((run) => run.name);
    const kept = keep(slots, (name) => names.includes(name));
    choose(show(kept, names));
  }

  return (
    <aside class="run-panel" aria-label="Runs">
      <div class="run-panel-head">
        <h2>Runs</h2>
        <span class="muted">
          {slots.filter(Boolean).length} of {formatInteger(runs.length)}
        </span>
        <button class="link" onClick={showListed} title="Draw the runs listed here">
          {listed.length > MAX_SHOWN ? `first ${MAX_SHOWN}` : "all"}
        </button>
        <button class="link" onClick={() => choose([])}>
          none
        </button>
        <button
          class="link"
          disabled={view.runs === null}
          onClick={() => choose(null)}
          title="Draw every run, or among many the active, diverged and newest ones"
        >
          auto
        </button>
      </div>
      <input
        type="search"
        placeholder="Filter runs"
        aria-label="Filter runs"
        value={view.runFilter}
        onInput={(event) => updateView({ runFilter: event.currentTarget.value })}
      />
      {listed.length === 0 && <p class="muted">No run has that in its name.</p>}
      <VirtualList key={view.runFilter} items={listed} rowPx={ROW_PX}>
        {(run) => <RunRow run={run} slots={slots} onChange={choose} />}
      </VirtualList>
    </aside>
  );
}
