// The charts of the runs that are drawn, in a section for each kind.

import { useMemo, useRef } from "preact/hooks";
import { isDrawn, KINDS } from "../../charts/kinds.js";
import { useCategories } from "../../hooks/board.js";
import { useSize } from "../../hooks/element.js";
import { useTaggedRuns } from "../../hooks/selection.js";
import { useView } from "../../hooks/services.js";
import { indexTags, isShared } from "../../model/board.js";
import { formatInteger } from "../../model/format.js";
import { ALL_TAGS, countUnlisted, tagLimit } from "../../model/listing.js";
import { arrange, OVERVIEW } from "../../model/sections.js";
import { MAX_SHOWN } from "../../model/slots.js";
import { Footnotes } from "./Footnotes.jsx";
import { Section } from "./Section.jsx";

/** @import { Selection, Tagging } from "../../hooks/selection.js" */
/** @import { KindLayout, LoggedTag, ShownRun, TaggedRun } from "../../model/board.js" */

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

/** @param {{error?: Error}} props */
export function TagsFailure({ error }) {
  return error ? (
    <p class="unlisted bad" role="alert">
      Some of the ticked runs are not drawn, as their tags could not be listed. {error.message}
    </p>
  ) : null;
}

/** @param {{selection: Selection, tagging: Tagging}} props */
export function Board({ selection: { shown, grouped }, tagging: { tagged, waiting, error } }) {
  const ref = useRef(/** @type {HTMLDivElement | null} */ (null));
  const size = useSize(ref);
  const [view, updateView] = useView();
  const { search, pin, chart, closed } = view;

  const members = useTaggedRuns(someMembers(shown));
  const single = grouped ? members.tagged : tagged;
  const index = useMemo(() => {
    /** @type {(runs: TaggedRun[], shared: boolean) => Map<string, LoggedTag>} */
    const indexOf = (runs, shared) =>
      indexTags(runs, (series) => isDrawn(series) && isShared(KINDS[series.kind]) === shared);
    return new Map([...indexOf(tagged, true), ...indexOf(single, false)]);
  }, [tagged, single]);

  const categories = useCategories(tagged);
  const sections = useMemo(
    () => arrange(KINDS, index, categories, view),
    [index, categories, search, String(pin), String(chart), String(closed)],
  );
  const memberCount = shown.reduce((sum, { members: all = [] }) => sum + all.length, 0);

  const unlisted = countUnlisted(tagged);
  const listing = unlisted > 0 && tagLimit(view) === undefined;

  function explainBlank() {
    if (shown.length === 0) {
      return "Choose a run to see its charts.";
    }
    return search
      ? "No tag of these runs matches the search."
      : "These runs have logged nothing that can be drawn.";
  }

  /** @param {string} title */
  function aside(title) {
    // The overview holds the first of the scalars, and has their hint.
    const hasOverview = sections.some((section) => section.title === OVERVIEW);
    const titleOf = (/** @type {KindLayout} */ { section, numeric }) =>
      numeric && hasOverview ? OVERVIEW : section;
    const kind = Object.values(KINDS).find((one) => titleOf(one) === title);
    const partial = kind && !isShared(kind) && grouped && single.length < memberCount;
    const hints = [
      partial && `Of ${single.length} of the ${formatInteger(memberCount)} runs`,
      kind?.hint?.(view, grouped),
    ];

    return (
      <>
        <span class="muted">{hints.filter(Boolean).join(" · ")}</span>
        {kind?.SectionControls && <kind.SectionControls />}
      </>
    );
  }

  // While it waits for other runs it keeps its height, or the page would lose its place.
  return (
    <div class="board" ref={ref} style={{ minHeight: waiting && !error ? size?.height : "" }}>
      {!error && <TagsFailure error={members.error} />}
      {unlisted > 0 && (
        <p class="unlisted muted" role="status">
          {formatInteger(unlisted)} more series{" "}
          {listing ? "are being listed…" : "are not listed yet. Search finds them."}
          {!listing && (
            <button class="link" onClick={() => updateView({ opened: [...view.opened, ALL_TAGS] })}>
              List all
            </button>
          )}
        </p>
      )}
      {sections.length === 0 && !listing && !waiting && <p class="board-blank">{explainBlank()}</p>}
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
