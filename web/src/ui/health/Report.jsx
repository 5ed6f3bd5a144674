// One trial in trouble: its story, and a timeline of the tags that went bad.

import { useMemo, useState } from "preact/hooks";
import { useView } from "../../hooks/services.js";
import { formatCount } from "../../model/format.js";
import { groupBy } from "../../model/lists.js";
import { stripFindings } from "../../model/timeline.js";
import { storyOf } from "../../model/trials.js";
import { isCrash, pickFindings, toneOf, withDamage } from "../../model/verdict.js";
import { Progress, RunName, StateBadge, Swatch } from "../../widgets/RunLabels.jsx";
import { Console } from "./Console.jsx";
import { Story } from "./Story.jsx";
import { Timeline } from "./Timeline.jsx";

/** @import { Placed, Trial } from "../../model/trials.js" */

const FIRST_STRIPS = 6;
const MORE_STRIPS = 25;

/** @param {{trial: Trial, placed: Placed[]}} props */
function Strips({ trial, placed }) {
  const [limit, setLimit] = useState(FIRST_STRIPS);

  return (
    <Timeline trial={trial} findings={pickFindings(placed, limit)}>
      {placed.length > limit && (
        <button class="link" onClick={() => setLimit(limit + MORE_STRIPS)}>
          {formatCount(placed.length - limit, "more tag")}
        </button>
      )}
    </Timeline>
  );
}

/**
 * Whether a report is open, and a function that changes that. The user's choice is kept as it is,
 * since `byDefault` changes when another trial takes the lead.
 *
 * @param {Trial} trial
 * @param {boolean} byDefault
 * @returns {[boolean, () => void]}
 */
function useDisclosure(trial, byDefault) {
  const [{ report, opened, closed }, updateView] = useView();
  const id = `report:${trial.name}`;
  const named = report.some((name) => name === trial.name || trial.folders.includes(name));
  const open = opened.includes(id) || (!closed.includes(id) && byDefault !== named);

  /** @type {(ids: string[], listed: boolean) => string[]} */
  const put = (ids, listed) => ids.filter((other) => other !== id).concat(listed ? id : []);
  return [open, () => updateView({ opened: put(opened, !open), closed: put(closed, open) })];
}

/**
 * @param {{trial: Trial, slots: number[], foremost: boolean}} props The foremost report always tells
 *   its whole story. The others have only its first line until they are opened.
 */
export function Report({ trial, slots, foremost }) {
  const { told: story, others, findings } = useMemo(() => storyOf(trial), [trial]);
  const told = withDamage(story, findings);
  const [lead] = told;
  const [open, toggle] = useDisclosure(
    trial,
    foremost && lead.kind === "nonfinite" && trial.state === "diverged",
  );

  const placed = stripFindings(findings);
  const hasTimeline = placed.some((one) => one.kind === "nonfinite" || !told.includes(one));
  const unplaced = findings.filter(
    (one) => typeof one.step !== "number" && !told.includes(one) && !isCrash(one),
  );

  const brief = !foremost && !open;
  const untold = !foremost && Boolean(told.length > 1 || lead.evidence?.length || lead.advice);
  const hasMore = untold || hasTimeline || unplaced.length > 0;
  const folded = brief ? [...groupBy(told, ({ kind }) => kind).values()].slice(1) : [];

  return (
    <article class={`report ${toneOf(trial)} ${brief ? "brief" : ""}`} aria-label={trial.name}>
      <header>
        <h3>
          {slots.map((slot) => (
            <Swatch key={slot} slot={slot} />
          ))}
          <RunName name={trial.name} />
        </h3>
        {trial.state !== "ok" && <StateBadge run={trial} />}
        {folded.map(([{ kind, severity }]) => (
          <span key={kind} class={`state-badge ${severity ?? "noted"}`}>
            {kind}
          </span>
        ))}
        <Progress run={trial} />
        {hasMore && (
          <button class="link disclosure" aria-expanded={open} onClick={toggle}>
            {hasTimeline && !untold ? "timeline" : "details"}
          </button>
        )}
      </header>
      <Story {...{ trial, others, brief }} told={open ? [...told, ...unplaced] : told} />
      {open && hasTimeline && <Strips trial={trial} placed={placed} />}
      <Console trial={trial} brief={brief && hasMore} />
    </article>
  );
}
