// Every run with its verdict. It is the charts' legend too, and chooses what they draw.

import { useMemo, useState } from "preact/hooks";
import { useView } from "../../hooks/services.js";
import { explainFilter } from "../../model/filter.js";
import { formatInteger } from "../../model/format.js";
import { COLOURS, keep, MAX_SHOWN, only, show } from "../../model/slots.js";
import { isBystander, withoutBystanders } from "../../model/trials.js";
import { SearchBox } from "../../widgets/Controls.jsx";
import { Progress, RunName, StateBadge } from "../../widgets/RunLabels.jsx";
import { ColourPicker } from "./ColourPicker.jsx";
import { GroupBy } from "./GroupBy.jsx";
import { RunCheckbox } from "./RunCheckbox.jsx";
import { VirtualList } from "./VirtualList.jsx";

/** @import { Selection } from "../../hooks/selection.js" */
/** @import { Slots } from "../../model/slots.js" */
/** @import { Entry } from "../../model/runs.js" */

const ROW_PX = 46;

/** A long list is hundreds of presses of Tab. */
function skipList() {
  const firstTab = document.querySelector(".toolbar button");
  if (firstTab instanceof HTMLElement) {
    firstTab.focus();
  }
}

/** @param {{run: Entry, slots: Slots, onChange: (slots: Slots) => void}} props */
function RunRow({ run, slots, onChange }) {
  const slot = slots.indexOf(run.name);

  return (
    <div class={slot >= 0 ? "run shown" : "run"}>
      <label>
        <RunCheckbox name={run.name} slots={slots} />
        <RunName name={run.name} only={run.only} />
        {isBystander(run) ? <span /> : <StateBadge run={run} brief />}
        <Progress run={run} brief />
      </label>
      {slot >= 0 && <ColourPicker name={run.name} slot={slot} />}
      <button
        class="link"
        aria-label={`Only ${run.name}`}
        onClick={() => onChange(only(slots, run.name))}
      >
        only
      </button>
    </div>
  );
}

/** @param {{selection: Selection}} props */
export function RunPanel({ selection }) {
  const { entries, slots, shown, grouped, trials } = selection;
  const [view, updateView] = useView();
  const choose = (/** @type {Slots | null} */ next) => updateView({ run: next });

  // Among many runs the drawn ones come first, or nobody would find them. While boxes are being
  // ticked the order is held, or each tick would move the row from under the pointer.
  const [held, setHeld] = useState(/** @type {Slots | null} */ (null));
  const leading = held ?? slots;

  const listed = useMemo(() => {
    const first = new Set(entries.length > COLOURS ? leading : []);
    return [
      ...selection.listed.filter(({ name }) => first.has(name)),
      ...selection.listed.filter(({ name }) => !first.has(name)),
    ];
  }, [selection.listed, leading]);

  // These are the runs that the verdict counts.
  const counted = useMemo(() => withoutBystanders(entries), [entries]);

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
      {(trials.length > 1 || view.filter || view.group) && (
        <div class="run-panel-tools" onInput={() => setHeld(null)}>
          <SearchBox
            label="Filter runs"
            title="Parts of a name, or tests such as lr>0.01"
            value={view.filter}
            onText={(filter) => updateView({ filter })}
          />
          <GroupBy selection={selection} />
        </div>
      )}
      {listed.length === 0 && (
        <p class="muted" role="status">
          No run passes that filter. {explainFilter(trials, view.filter)}
        </p>
      )}
      {listed.length > COLOURS && (
        <button class="link skip" onClick={skipList}>
          Skip the list
        </button>
      )}
      <VirtualList
        key={view.filter}
        items={listed}
        rowPx={ROW_PX}
        onClickCapture={() => setHeld(leading)}
        onMouseLeave={() => setHeld(null)}
      >
        {(run) => (
          <RunRow
            run={shown.find(({ name }) => name === run.name) ?? run}
            slots={slots}
            onChange={choose}
          />
        )}
      </VirtualList>
    </aside>
  );
}
