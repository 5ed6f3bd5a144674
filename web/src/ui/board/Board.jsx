// The charts of the runs that are drawn, in a section for each kind.

import { useMemo, useRef } from "preact/hooks";
import { HistogramChart } from "../../charts/histogram/HistogramChart.jsx";
import { ScalarChart } from "../../charts/scalar/ScalarChart.jsx";
import { useSize } from "../../hooks/element.js";
import { useTaggedRuns } from "../../hooks/selection.js";
import { histogramGroups, scalarGroups } from "../../model/board.js";
import { Footnotes } from "./Footnotes.jsx";
import { Section } from "./Section.jsx";

/** @import { Slots } from "../../model/selection.js" */
/** @import { LiveRun } from "../../state/feed.js" */

const SECTIONS = [
  { title: "Scalars", groupsOf: scalarGroups, Body: ScalarChart, perRun: false },
  { title: "Histograms", groupsOf: histogramGroups, Body: HistogramChart, perRun: true },
];

/** @param {{runs: LiveRun[], slots: Slots}} props */
export function Board({ runs, slots }) {
  const ref = useRef(/** @type {HTMLDivElement | null} */ (null));
  const size = useSize(ref);

  const shown = useMemo(() => runs.filter((run) => slots.includes(run.name)), [runs, slots]);
  const { data: tagged, error } = useTaggedRuns(
    shown.map(({ name, stamp }) => ({ name, stamp, slot: slots.indexOf(name) })),
  );

  const sections = useMemo(
    () =>
      SECTIONS.map((section) => ({ ...section, groups: section.groupsOf(tagged ?? []) })).filter(
        ({ groups }) => groups.length > 0,
      ),
    [tagged],
  );

  function explainBlank() {
    if (shown.length === 0) {
      return "Choose a run to see its charts.";
    }
    return tagged?.length ? "These runs have logged no scalars or histograms." : error?.message;
  }

  return (
    <div class="board" ref={ref}>
      {sections.length === 0 && <p class="board-blank">{explainBlank()}</p>}
      {size &&
        sections.map((section) => <Section key={section.title} {...section} width={size.width} />)}
      <Footnotes runs={shown} tagged={tagged ?? []} />
    </div>
  );
}
