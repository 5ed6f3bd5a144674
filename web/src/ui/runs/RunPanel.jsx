// Every run with its verdict. It is the charts' legend too, and chooses what they draw.

import { useMemo, useRef } from "preact/hooks";
import { useView } from "../../hooks/services.js";
import { formatInteger } from "../../model/format.js";
import { keep, MAX_SHOWN, show } from "../../model/slots.js";
import { isBystander } from "../../model/trials.js";
import { SearchBox } from "../../widgets/Controls.jsx";
import { Progress, RunName, StateBadge, Swatch } from "../../widgets/RunLabels.jsx";
import { GroupBy } from "./GroupBy.jsx";
import { RunCheckbox } from "./RunCheckbox.jsx";
import { VirtualList } from "./VirtualList.jsx";

/** @import { Selection } from "../../hooks/selection.js" */
/** @import { Slots } from "../../model/slots.js" */
/** @import { Entry } from "../../model/runs.js" */

const ROW_PX = 46;

/** @param {{run: Entry, slots: Slots, onChange: (slots: Slots) => void}} props */
function RunRow({ run, slots, onChange }) {
  const slot = slots.indexOf(run.name);

  return (
    <div class={slot >= 0 ? "run shown" : "run"}>
      <label>
        <RunCheckbox name={run.name} slots={slots} />
        <RunName name={run.name} />
        {isBystander(run) ? <span /> : <StateBadge run={run} />}
        {slot >= 0 && <Swatch slot={slot} />}
        <Progress run={run} brief />
      </label>
      <button class="link" aria-label={`Only ${run.name}`} onClick={() => onChange([run.name])}>
        only
      </button>
    </div>
  );
}

/** @param {{selection: Selection}} props */
export function RunPanel({ selection }) {
  const { entries, slots, grouped, runs } = selection;
  const [view, updateView] = useView();
  const choose = (/** @type {Slots | null} */ next) => updateView({ run: next });

  // Among many runs the drawn ones come first, or nobody would find them. The order is not redone
  // at each tick of a box, which would move the row from under the pointer.
  const leading = useRef(slots);
  if (view.run === null) {
    leading.current = slots;
  }

  const listed = useMemo(() => {
    const first = new Set(entries.length > MAX_SHOWN ? leading.current : []);
    return [...selection.listed].sort(
      (a, b) => Number(first.has(b.name)) - Number(first.has(a.name)),
    );
  }, [selection.listed, leading.current]);

  // These are the runs that the verdict counts.
  const trainings = useMemo(() => entries.filter((entry) => !isBystander(entry)), [entries]);
  const counted = trainings.length > 0 ? trainings : entries;

  function showListed() {
    const names = listed.slice(0, MAX_SHOWN).map((run) => run.name);
    const kept = keep(slots, (name) => names.includes(name));
    choose(show(kept, names));
  }

  return (
    <aside class="run-panel" aria-label="Runs">
      <div class="run-panel-head">
        <h2>{grouped ? "Groups" : "Runs"}</h2>
        <span class="muted">
          {counted.filter(({ name }) => slots.includes(name)).length} of{" "}
          {formatInteger(counted.length)}
        </span>
        <button class="link" onClick={showListed} title="Draw the runs listed here">
          {listed.length > MAX_SHOWN ? `first ${MAX_SHOWN}` : "all"}
        </button>
        <button class="link" onClick={() => choose([])}>
          none
        </button>
        <button
          class="link"
          disabled={view.run === null}
          onClick={() => choose(null)}
          title="Draw every listed run, or among many the active, diverged and newest ones"
        >
          auto
        </button>
      </div>
      {(runs.length > 1 || view.filter || view.group) && (
        <div class="run-panel-tools">
          <SearchBox
            label="Filter runs"
            title="Parts of a name, or tests such as lr>0.01"
            value={view.filter}
            onText={(filter) => updateView({ filter })}
          />
          <GroupBy selection={selection} />
        </div>
      )}
      {listed.length === 0 && <p class="muted">No run passes that filter.</p>}
      <VirtualList key={view.filter} items={listed} rowPx={ROW_PX}>
        {(run) => <RunRow run={run} slots={slots} onChange={choose} />}
      </VirtualList>
    </aside>
  );
}
