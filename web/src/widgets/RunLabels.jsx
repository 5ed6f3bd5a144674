// The small pieces by which a run is known everywhere: its line, its state and its progress.

import { useNow } from "../hooks/clock.js";
import { useServices } from "../hooks/services.js";
import { dashPattern } from "../model/dashes.js";
import { formatCount } from "../model/format.js";
import { labelOf } from "../model/labels.js";
import { splitName } from "../model/names.js";
import {
  describeActivity,
  describeProgress,
  doubtOf,
  TONE_MEANINGS,
  toneOf,
} from "../model/verdict.js";

/** @import { Entry } from "../model/runs.js" */
/** @import { Tone } from "../model/verdict.js" */

/** About this many characters at the end of a name are never cut. */
const TAIL = { run: 9, path: 14 };

/** Shapes differ as well as colours. */
export const STATE_GLYPHS = {
  diverged: { outline: "M5 1h6l4 4v6l-4 4H5l-4-4V5z", sign: "M5.7 5.7l4.6 4.6m0-4.6l-4.6 4.6" },
  crashed: { outline: "M5 1h6l4 4v6l-4 4H5l-4-4V5z", sign: "M8 4.5v4M8 11.3v.1" },
  warning: { outline: "M8 1.5L15 14H1z", sign: "M8 6v3.2M8 11.8v.1" },
  noted: {
    outline: "M3.5 1.5h9a2 2 0 012 2v9a2 2 0 01-2 2h-9a2 2 0 01-2-2v-9a2 2 0 012-2z",
    sign: "M8 4.7v.1M8 7.5v4",
  },
  ok: { outline: "M8 1a7 7 0 010 14A7 7 0 018 1z", sign: "M5 8.2l2.1 2.1L11 6" },
};

/** @param {number} slot */
export function slotColour(slot) {
  return `var(--run-${slot})`;
}

/** @param {{slot: number, dash?: number}} props `dash` is as a chart's line has it. */
export function Swatch({ slot, dash = 0 }) {
  return (
    <svg class="swatch" viewBox="0 0 15 4" aria-hidden="true" style={{ color: slotColour(slot) }}>
      <path d="M0 2h15" stroke-dasharray={dashPattern(dash).join(" ")} />
    </svg>
  );
}

/** @param {{tone: Tone}} props */
export function StateIcon({ tone }) {
  const { outline, sign } = STATE_GLYPHS[tone];
  return (
    <svg class={`state-icon ${tone}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={outline} />
      <path d={sign} />
    </svg>
  );
}

/**
 * A run's state, or in place of "ok", the kind of its first note.
 *
 * @param {{run: Entry, brief?: boolean}} props If brief, it leaves out the size of a group.
 */
export function StateBadge({ run, brief }) {
  const tone = toneOf(run);
  const doubt = tone === "ok" && doubtOf(run);
  if (doubt) {
    return (
      <span class="state-badge ok unsure" title={doubt}>
        {run.last_step === null ? "empty" : "ok"}
      </span>
    );
  }

  const { members = [] } = run;
  const alike = members.filter((member) => toneOf(member) === tone).length;
  return (
    <span class={`state-badge ${tone}`} title={TONE_MEANINGS[tone]}>
      {alike > 0 &&
        alike < members.length &&
        (brief ? `${alike} ` : `${alike} of ${members.length} `)}
      {tone === "noted" ? run.notes[0].kind : tone}
    </span>
  );
}

/** @param {{run: Entry, brief?: boolean}} props If brief, the time left stands for the activity. */
export function Progress({ run, brief = false }) {
  const clock = useNow();
  const now = useServices().feed.get().status?.exported ?? clock;
  const { step, speed, left } = describeProgress(run);
  const activity = describeActivity(run, now);

  const parts = [
    run.members && formatCount(run.members.length, "run"),
    step,
    ...(brief ? [] : [speed, left]),
  ];
  return (
    <span class={brief ? "progress clip" : "progress"}>
      {parts.map((part) => part && `${part} · `)}
      <span class={run.active ? "active" : undefined} title={run.outcome?.message ?? undefined}>
        {(brief && left) || activity}
      </span>
      {run.restarts.length > 0 && ` · ${formatCount(run.restarts.length, "restart")}`}
    </span>
  );
}

/**
 * A name that loses its middle when it is too long, since runs and tags differ at either end.
 *
 * @param {{text: string, whole?: string, tail: number}} props
 */
function Name({ text, whole = text, tail }) {
  const [start, end] = splitName(text, tail);
  return (
    <span class="name" title={whole}>
      <span class="clip">{start}</span>
      {end && <span>{end}</span>}
    </span>
  );
}

/** @param {{name: string, only?: string[]}} props `only` is as a trial has it. */
export function RunName({ name, only = [] }) {
  const label = labelOf(useServices().feed.get(), name);
  const parts = only.length > 0 ? `/${only.map((part) => part || ".").join(", ")}` : "";
  return (
    <Name text={label + parts} whole={(name === "." ? label : name) + parts} tail={TAIL.run} />
  );
}

/** @param {{path: string, brief?: string}} props A tag or a folder, and what to show of it. */
export function PathName({ path, brief = path }) {
  return <Name text={brief} whole={path} tail={TAIL.path} />;
}
