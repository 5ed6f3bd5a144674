// The charts of the runs that are drawn, in a section for each kind.

import { useMemo, useRef } from "preact/hooks";
import { KINDS } from "../../charts/kinds.js";
import { useSize } from "../../hooks/element.js";
import { useTaggedRuns } from "../../hooks/selection.js";
import { useView } from "../../hooks/services.js";
import { arrange } from "../../model/board.js";
import { formatInteger } from "../../model/format.js";
import { MAX_SHOWN } from "../../model/slots.js";
import { Footnotes } from "./Footnotes.jsx";
import { Section } from "./Section.jsx";

/** @import { Selection } from "../../hooks/selection.js" */
/** @import { ShownRun, TaggedRun } from "../../model/board.js" */

/**
 * Only numbers can be averaged, so the other kinds show some members of each group, in its colour.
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
  const [view] = useView();
  const { search, pin } = view;

  const { data: members = [] } = useTaggedRuns(someMembers(shown));
  const single = grouped ? members : (tagged ?? []);
  const sections = useMemo(
    () => arrange(KINDS, { overlaid: tagged ?? [], single }, search, pin),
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
  function aside(title) {
    const kind = Object.values(KINDS).find(({ section }) => section === title);
    const partial = kind && !kind.numeric && grouped && single.length < slotOf.size;
    const hints = [
      partial && `Of ${single.length} of the ${formatInteger(slotOf.size)} runs`,
      kind?.hint?.(view, grouped),
    ];

    return (
      <>
        <span class="muted">{hints.filter(Boolean).join(" · ")}</span>
        {kind?.SectionControls && <kind.SectionControls />}
      </>
    );
  }

  return (
    <div class="board" ref={ref}>
      {sections.length === 0 && <p class="board-blank">{explainBlank()}</p>}
      {size &&
        sections.map((section) => (
          <Section key={section.title} {...section} width={size.width}>
            {aside(section.title)}
          </Section>
        ))}
      <Footnotes runs={single} />
    </div>
  );
}
