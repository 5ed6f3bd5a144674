// What goes on top of a chart: the crosshair, the tooltip, notes, and a message in place of data.

import { useLayoutEffect, useRef } from "preact/hooks";
import { useServices } from "../../hooks/services.js";
import { clamp } from "../../model/numbers.js";

/** @import { ComponentChildren } from "preact" */
/** @import { Frame, Size } from "../../model/frame.js" */
/** @import { Drag } from "./gestures.js" */
/** @import { Pointer } from "./Plot.jsx" */

const POINTER_GAP_PX = 14;
const SCREEN_MARGIN_PX = 6;
const NOTE_PX = 18;

/** @param {{frame: Frame, at: number}} props */
export function Crosshair({ frame: { area, x }, at }) {
  const left = clamp(x.place(at), [area.left, area.right]);
  return (
    <div class="plot-crosshair" style={{ left, top: area.top, height: area.bottom - area.top }} />
  );
}

/** @param {{frame: Frame, drag: Drag}} props */
export function Dragged({ frame: { area }, drag: { along, ends } }) {
  const [from, to] = [Math.min(...ends), Math.max(...ends)];
  const { left, top, right, bottom } =
    along === "left" ? { ...area, left: from, right: to } : { ...area, top: from, bottom: to };
  const style = { left, top, width: right - left, height: bottom - top };
  return <div class={`plot-dragged along-${along}`} style={style} />;
}

/**
 * Where a box goes along one axis: after the pointer, or else before it, and on the screen anyway.
 *
 * @param {number} pointer
 * @param {number} length
 * @param {number} screen
 */
function besidePointer(pointer, length, screen) {
  const after = pointer + POINTER_GAP_PX;
  const fits = after + length <= screen - SCREEN_MARGIN_PX;
  return Math.max(fits ? after : pointer - POINTER_GAP_PX - length, SCREEN_MARGIN_PX);
}

/** @param {{pointer: Pointer, title: string, children: ComponentChildren}} props */
export function Tooltip({ pointer, title, children }) {
  const ref = useRef(/** @type {HTMLDivElement | null} */ (null));

  useLayoutEffect(() => {
    const box = ref.current;
    const plot = box?.offsetParent?.getBoundingClientRect();
    if (box && plot) {
      const { clientWidth, clientHeight } = document.documentElement;
      const x = besidePointer(plot.left + pointer.left, box.offsetWidth, clientWidth) - plot.left;
      const y = besidePointer(plot.top + pointer.top, box.offsetHeight, clientHeight) - plot.top;
      Object.assign(box.style, { left: `${x}px`, top: `${y}px` });
    }
  }, [pointer.left, pointer.top, title]);

  return (
    <div class="tooltip" role="tooltip" ref={ref}>
      <div class="tooltip-title">{title}</div>
      {children}
    </div>
  );
}

/** @param {{query: {data?: unknown, error?: Error}}} props */
export function Blank({ query }) {
  if (query.error) {
    return <p class="plot-blank">Could not load this chart. {query.error.message}</p>;
  }
  if (query.data) {
    return <p class="plot-blank">No points</p>;
  }
  return <p class="plot-blank pending">Loading</p>;
}

/** @param {Error | undefined} error Of an update, while the chart keeps what it had. */
export function describeBehind(error) {
  return error ? `Not up to date. ${error.message}` : "";
}

/**
 * What is left for a plot above its notes.
 *
 * @param {Size} size
 * @param {string[]} notes
 */
export function aboveNotes({ width, height }, notes) {
  return { width, height: height - notes.filter(Boolean).length * NOTE_PX };
}

/**
 * The lines under a plot that say what it cannot draw.
 *
 * @param {{bad?: string, clipped: string, log?: boolean, onShowAll?: () => void}} props
 */
export function Notes({ bad, clipped, log, onShowAll }) {
  const { view } = useServices();
  const showAll = onShowAll ?? (() => view.update(log ? { y: "linear" } : { clip: "off" }));

  return (
    <>
      {bad && (
        <p class="plot-note bad" style={{ height: NOTE_PX }}>
          <span class="clip" title={bad}>
            {bad}
          </span>
        </p>
      )}
      {clipped && (
        <p class="plot-note muted" style={{ height: NOTE_PX }}>
          <span class="clip">{clipped}</span>
          <button class="link" onClick={showAll}>
            {log ? "linear axis" : "show all"}
          </button>
        </p>
      )}
    </>
  );
}

/** @param {{text: string}} props */
export function Note({ text }) {
  return (
    <p class="plot-note muted" style={{ height: NOTE_PX }}>
      <span class="clip" title={text}>
        {text}
      </span>
    </p>
  );
}
