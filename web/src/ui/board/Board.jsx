// The charts of the runs that are drawn, in a section for each kind.

import { useMemo, useRef } from "preact/hooks";
import { useSize } from "../../hooks/element.js";
import { useTaggedRuns } from "../../hooks/selection.js";
import { useView } from "../../hooks/services.js";
import { arrange } from "../../model/board.js";
import { formatInteger } from "../../model/format.js";
import { MAX_SHOWN } from "../../model/selection.js";
import { HistogramControls } from "../shell/Toolbar.jsx";
import { Footnotes } from "./Footnotes.jsx";
import { Section } from "./Section.jsx";

/** @import { Selection } from "../../hooks/selection.js" */
/** @import { ShownRun, TaggedRun } from "../../model/board.js" */

/**
 * Only scalars can be averaged, so the other kinds show some members of each group, in its colour.
 *
 * @param {ShownRun[]} groups
 * @returns {ShownRun[]}
 */
function someMembers(groups) {
  const each = Math.floor(MAX_SHOWN / groups.length);
  return groups.flatMap(({ members = [], slot }) =>
    members.slice(0, each).map((member) => ({ ...member, slot })),
  );
}

/** @param {{selection: Selection, query: {data?: TaggedRun[], error?: Error}}} props */
export function Board({ selection: { shown, grouped, slotOf }, query: { data: tagged, error } }) {
  const ref = useRef(/** @type {HTMLDivElement | null} */ (null));
  const size = useSize(ref);
  const [{ search, pin, histograms }] = useView();

  const { data: members = [] } = useTaggedRuns(someMembers(shown));
  const single = grouped ? members : (tagged ?? []);
  const sections = useMemo(
    () => arrange({ overlaid: tagged ?? [], single }, search, pin),
    [tagged, single, search, pin],
  );

  function explainBlank() {
    if (shown.length === 0) {
      return "Choose a run to see its charts.";
    }
    if (search) {
      return "No tag of these runs matches the search.";
    }
    return tagged?.length ? "These runs have logged nothing that can be drawn." : error?.message;
  }

  /** @param {string} title */
  function hint(title) {
    if (title === "Scalars") {
      return grouped ? "Mean and standard deviation of each group" : "Drag across a chart to zoom";
    }
    const partial = title !== "Pinned" && grouped && single.length < slotOf.size;
    const hints = [
      partial && `Of ${single.length} of the ${formatInteger(slotOf.size)} runs`,
      title === "Histograms" && histograms === "bands" && "Median, middle 68% and 95%, and all",
    ];
    return hints.filter(Boolean).join(" · ");
  }

  return (
    <div class="board" ref={ref}>
      {sections.length === 0 && <p class="board-blank">{explainBlank()}</p>}
      {size &&
        sections.map((section) => (
          <Section key={section.title} {...section} width={size.width}>
            <span class="muted">{hint(section.title)}</span>
            {section.title === "Histograms" && <HistogramControls />}
          </Section>
        ))}
      <Footnotes runs={single} />
    </div>
  );
}
