// The small pieces by which a run is known everywhere: its line, its state and its progress.

import { useNow } from "../hooks/clock.js";
import { useServices } from "../hooks/services.js";
import { formatCount, formatInteger } from "../model/format.js";
import { runLabel, splitName } from "../model/names.js";
import { slotStyle } from "../model/slots.js";
import { describeActivity, STATE_MEANINGS } from "../model/verdict.js";

/** @import { RunState } from "../api/types.js" */
/** @import { Entry } from "../model/trials.js" */

/** About this many characters at the end of a name are never cut. */
const TAIL = { run: 9, path: 14 };

/** Shapes differ as well as colours. */
export const STATE_GLYPHS = {
  diverged: { outline: "M5 1h6l4 4v6l-4 4H5l-4-4V5z", sign: "M5.7 5.7l4.6 4.6m0-4.6l-4.6 4.6" },
  warning: { outline: "M8 1.5L15 14H1z", sign: "M8 6v3.2M8 11.8v.1" },
  ok: { outline: "M8 1a7 7 0 010 14A7 7 0 018 1z", sign: "M5 8.2l2.1 2.1L11 6" },
};

/** @param {number} slot */
export function slotColour(slot) {
  return `var(--run-${slotStyle(slot).colour})`;
}

/** @param {{slot: number}} props */
export function Swatch({ slot }) {
  return (
    <svg class="swatch" viewBox="0 0 15 4" aria-hidden="true" style={{ color: slotColour(slot) }}>
      <path d="M0 2h15" stroke-dasharray={slotStyle(slot).dash.join(" ")} />
    </svg>
  );
}

/** @param {{state: RunState}} props */
export function StateIcon({ state }) {
  const { outline, sign } = STATE_GLYPHS[state];
  return (
    <svg class={`state-icon ${state}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={outline} />
      <path d={sign} />
    </svg>
  );
}

/** @param {{state: RunState}} props */
export function StateBadge({ state }) {
  return (
    <span class={`state-badge ${state}`} title={STATE_MEANINGS[state]}>
      {state}
    </span>
  );
}

/** @param {{run: Entry}} props */
export function Progress({ run }) {
  const clock = useNow();
  const now = useServices().feed.get().status?.exported ?? clock;
  return (
    <span class="progress clip">
      {run.members && `${formatCount(run.members.length, "run")} · `}
      {run.last_step !== null && `step ${formatInteger(run.last_step)} · `}
      <span class={run.active ? "active" : undefined}>{describeActivity(run, now)}</span>
      {run.restarts.length > 0 && ` · ${formatCount(run.restarts.length, "restart")}`}
    </span>
  );
}

/**
 * A name that loses its middle when it is too long, since runs and tags differ at either end.
 *
 * @param {{text: string, tail: number}} props
 */
function Name({ text, tail }) {
  const [start, end] = splitName(text, tail);
  return (
    <span class="name" title={text}>
      <span class="clip">{start}</span>
      {end && <span>{end}</span>}
    </span>
  );
}

/** @param {{name: string}} props */
export function RunName({ name }) {
  const { status } = useServices().feed.get();
  return <Name text={runLabel(name, status?.logdirs ?? [])} tail={TAIL.run} />;
}

/** @param {{path: string}} props A tag or a folder. */
export function PathName({ path }) {
  return <Name text={path} tail={TAIL.path} />;
}
