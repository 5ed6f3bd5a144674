// What goes on top of a chart: the crosshair, the tooltip, and a message in place of data.

import { useLayoutEffect, useRef } from "preact/hooks";

/** @import { ComponentChildren } from "preact" */
/** @import { Frame } from "../../model/frame.js" */
/** @import { Pointer } from "./Plot.jsx" */

const POINTER_GAP_PX = 14;
const SCREEN_MARGIN_PX = 6;

/** @param {{frame: Frame, step: number}} props */
export function Crosshair({ frame: { area, x }, step }) {
  const left = Math.min(Math.max(x.place(step), area.left), area.right);
  return (
    <div class="plot-crosshair" style={{ left, top: area.top, height: area.bottom - area.top }} />
  );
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
    const plot = box?.parentElement?.getBoundingClientRect();
    if (box && plot) {
      const { clientWidth, clientHeight } = document.documentElement;
      const x = besidePointer(plot.left + pointer.x, box.offsetWidth, clientWidth) - plot.left;
      const y = besidePointer(plot.top + pointer.y, box.offsetHeight, clientHeight) - plot.top;
      Object.assign(box.style, { left: `${x}px`, top: `${y}px` });
    }
  }, [pointer]);

  return (
    <div class="tooltip" role="tooltip" ref={ref}>
      <div class="tooltip-title">{title}</div>
      {children}
    </div>
  );
}

/** @param {{query: {data?: unknown, error?: Error}, zoomed: boolean}} props */
export function Blank({ query, zoomed }) {
  if (query.error) {
    return <p class="plot-blank">Could not load this chart. {query.error.message}</p>;
  }
  if (query.data) {
    return <p class="plot-blank">{zoomed ? "No points in this range" : "No points"}</p>;
  }
  return <p class="plot-blank pending">Loading</p>;
}
