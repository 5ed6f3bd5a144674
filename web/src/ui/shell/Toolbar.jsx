// The switch between the tabs, the search, and the settings that all charts share.

import { useEffect } from "preact/hooks";
import { SharedControls } from "../../charts/scalar/ScalarControls.jsx";
import { useView } from "../../hooks/services.js";
import { SearchBox, Segments } from "../../widgets/Controls.jsx";

/** @import { TaggedRun } from "../../model/board.js" */
/** @import { View } from "../../state/view.js" */

const SEARCH_ID = "tag-search";

/** @param {KeyboardEvent} event */
function focusSearchOnSlash(event) {
  const typing = event.target instanceof HTMLInputElement && /search|text/.test(event.target.type);
  if (event.key === "/" && !typing && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    document.getElementById(SEARCH_ID)?.focus();
  }
}

/** @param {{tab: View["tab"], hasLayers: boolean, runs: TaggedRun[]}} props */
export function Toolbar({ tab, hasLayers, runs }) {
  const [view, updateView] = useView();

  useEffect(() => {
    addEventListener("keydown", focusSearchOnSlash);
    return () => removeEventListener("keydown", focusSearchOnSlash);
  }, []);

  return (
    <div class="toolbar">
      <Segments
        look="tabs"
        label="View"
        value={tab}
        options={{ charts: "Charts", ...(hasLayers && { layers: "Layers" }), compare: "Compare" }}
        onChange={(next) => updateView({ tab: next })}
      />
      <SearchBox
        id={SEARCH_ID}
        label="Search tags"
        aria-keyshortcuts="/"
        value={view.search}
        onText={(search) => updateView({ search })}
      />
      {tab !== "layers" && <SharedControls runs={runs} />}
    </div>
  );
}
