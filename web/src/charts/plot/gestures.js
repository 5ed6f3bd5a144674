// Reads a mouse or fingers on a plot: hover to read, drag or pinch to zoom.

import { useRef, useState } from "preact/hooks";
import { clamp } from "../../model/numbers.js";
import { pinchRange } from "../../model/zoom.js";

/** @import { Range } from "../../api/types.js" */
/** @import { Frame } from "../../model/frame.js" */
/** @import { Pointer } from "./Plot.jsx" */

/** @typedef {PointerEvent & {currentTarget: HTMLElement}} PlotEvent */

/** Anything shorter is a click. */
const MIN_DRAG_PX = 6;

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
 * @param {Frame} frame
 * @param {(pointer: Pointer | null) => void} onPoint
 * @param {(range: Range) => void} onZoom
 */
export function useGestures(frame, onPoint, onZoom) {
  const [dragged, setDragged] = useState(/** @type {Range | null} */ (null));
  const pressed = useRef(/** @type {Map<number, {start: Pointer, left: number}>} */ (new Map()));
  const pinching = useRef(false);

  function pinch() {
    const [a, b] = pressed.current.values();
    const [start, end] = frame.span.map(frame.x.place);
    const share = (/** @type {number} */ left) => (left - start) / (end - start);

    const range = b && pinchRange([a.start.x, b.start.x], [share(a.left), share(b.left)]);
    if (range) {
      onZoom(range);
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
    } else if (press && Math.abs(here.left - press.start.left) >= MIN_DRAG_PX) {
      setDragged([press.start.left, here.left]);
      onPoint(null);
    } else {
      setDragged(null);
      onPoint(here);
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
    if (start && !pinching.current && Math.abs(end.left - start.left) >= MIN_DRAG_PX) {
      onZoom([start.x, end.x]);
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
