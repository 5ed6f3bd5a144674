// Reads a mouse or fingers on a plot: hover to read, drag or pinch to zoom. A drag
// chooses a range of the axis that it mostly runs along.

import { useRef, useState } from "preact/hooks";
import { clamp } from "../../model/numbers.js";
import { pinchRange } from "../../model/zoom.js";

/** @import { Range } from "../../api/types.js" */
/** @import { Frame } from "../../model/frame.js" */
/** @import { Pointer } from "./Plot.jsx" */

/** @typedef {PointerEvent & {currentTarget: HTMLElement}} PlotEvent */
/** @typedef {{along: "left" | "top", ends: Range}} Drag In pixels. */

/** Anything shorter is a click. */
const MIN_DRAG_PX = { left: 6, top: 12 };

/**
 * @param {Frame} frame
 * @param {PlotEvent} event
 * @returns {Pointer}
 */
function locate({ area, x }, event) {
  const box = event.currentTarget.getBoundingClientRect();
  const left = clamp(event.clientX - box.left, [area.left, area.right]);
  const top = clamp(event.clientY - box.top, [area.top, area.bottom]);
  return { left, top, x: x.valueAt(left) };
}

/**
 * @param {Pointer} start
 * @param {Pointer} end
 * @returns {Drag | null}
 */
function dragBetween(start, end) {
  const moved = { left: Math.abs(end.left - start.left), top: Math.abs(end.top - start.top) };
  const along = moved.top > moved.left ? "top" : "left";
  return moved[along] >= MIN_DRAG_PX[along] ? { along, ends: [start[along], end[along]] } : null;
}

/**
 * @param {Frame} frame
 * @param {(pointer: Pointer | null) => void} onPoint
 * @param {(range: Range) => void} onZoom
 * @param {((range: Range) => void) | undefined} onRange Of the y axis.
 */
export function useGestures(frame, onPoint, onZoom, onRange) {
  const [dragged, setDragged] = useState(/** @type {Drag | null} */ (null));
  const pressed = useRef(/** @type {Map<number, {start: Pointer, left: number}>} */ (new Map()));
  const pinching = useRef(false);

  /** @type {(start: Pointer | undefined, end: Pointer) => Drag | null} */
  const dragTo = (start, end) =>
    start && !pinching.current
      ? dragBetween(start, onRange ? end : { ...end, top: start.top })
      : null;

  function pinch() {
    const [a, b] = pressed.current.values();
    const [start, end] = frame.span.map(frame.x.place);
    const share = (/** @type {number} */ left) => (left - start) / (end - start);

    const { place, valueAt } = frame.x;
    const range =
      b && pinchRange([place(a.start.x), place(b.start.x)], [share(a.left), share(b.left)]);
    if (range) {
      onZoom([valueAt(range[0]), valueAt(range[1])]);
    }
  }

  /** @param {PlotEvent} event */
  function onPointerMove(event) {
    const here = locate(frame, event);
    const press = pressed.current.get(event.pointerId);
    if (press) {
      press.left = here.left;
    }

    if (pinching.current) {
      pinch();
    } else {
      const drag = dragTo(press?.start, here);
      setDragged(drag);
      onPoint(drag ? null : here);
    }
  }

  /** @param {PlotEvent} event */
  function onPointerDown(event) {
    if (event.button === 0) {
      const start = locate(frame, event);
      event.currentTarget.setPointerCapture(event.pointerId);
      pressed.current.set(event.pointerId, { start, left: start.left });
      pinching.current = pressed.current.size > 1;
      setDragged(null);
      onPoint(pinching.current ? null : start);
    }
  }

  /** @param {PlotEvent} event */
  function forget(event) {
    pressed.current.delete(event.pointerId);
    pinching.current &&= pressed.current.size > 0;
    setDragged(null);
  }

  /** @param {PlotEvent} event */
  function onPointerUp(event) {
    const start = pressed.current.get(event.pointerId)?.start;
    const end = locate(frame, event);
    const drag = dragTo(start, end);
    if (start && drag?.along === "left") {
      onZoom([start.x, end.x]);
    } else if (start && drag) {
      onRange?.([frame.y.valueAt(start.top), frame.y.valueAt(end.top)]);
    }
    forget(event);
  }

  const handlers = {
    onPointerMove,
    onPointerDown,
    onPointerUp,

    // A finger leaves as soon as it lifts, so its tooltip stays until the focus moves on.
    onPointerLeave: (/** @type {PlotEvent} */ event) =>
      event.pointerType !== "touch" && onPoint(null),
    onPointerCancel(/** @type {PlotEvent} */ event) {
      forget(event);
      onPoint(null);
    },
  };
  return { dragged, handlers };
}
