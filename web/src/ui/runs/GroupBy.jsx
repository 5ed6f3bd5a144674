// Chooses how runs are grouped: by a hyperparameter, or by a pattern in their names.

import { useMemo } from "preact/hooks";
import { useView } from "../../hooks/services.js";
import { hparamNames } from "../../model/hparams.js";
import { SearchBox, Select } from "../../widgets/Controls.jsx";

/** @import { Selection } from "../../hooks/selection.js" */

const BY_NAME = "name:";

/** The name's first part, which is often the experiment's. */
const FIRST_PATTERN = "^[^_/]+";

/** @param {{selection: Selection}} props */
export function GroupBy({ selection: { trials, grouped } }) {
  const [{ group }, updateView] = useView();
  const names = useMemo(() => Object.values(hparamNames(trials)).flat(), [trials]);
  const byName = group.startsWith(BY_NAME);

  // A choice of runs or groups means nothing among other groups.
  const setGroup = (/** @type {string} */ next) => updateView({ group: next, run: null });

  return (
    <div class="group-by">
      <Select
        label="Group by"
        value={byName ? BY_NAME : group}
        options={{
          "": "Nothing",
          ...Object.fromEntries(names.map((name) => [`hparam:${name}`, name])),
          [BY_NAME]: "Name pattern",
        }}
        onChange={(next) => setGroup(next === BY_NAME ? BY_NAME + FIRST_PATTERN : next)}
      />
      {byName && (
        <>
          <SearchBox
            label="Name pattern"
            aria-invalid={!grouped}
            value={group.slice(BY_NAME.length)}
            onText={(pattern) => setGroup(BY_NAME + pattern)}
          />
          <p class={grouped ? "muted" : "bad"}>
            {grouped
              ? "Runs group by what this matches, or by what its parentheses do."
              : "Type a regular expression, such as lr([\\d.]+)"}
          </p>
        </>
      )}
    </div>
  );
}
