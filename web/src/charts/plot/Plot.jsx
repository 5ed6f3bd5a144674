// A drawn scene that answers to the pointer, mouse or finger alike: hover to read, drag to zoom.

import { useState } from "preact/hooks";
import { draggedSteps } from "../../model/frame.js";
import { Canvas } from "./Canvas.jsx";

/** @import { ComponentChild } from "preact" */
/** @import { Range } from "../../api/types.js" */
/** @import { Scene } from "./Canvas.jsx" */

/**
 * Where the pointer last moved to. The step and value are kept along with the pixels, so that a
 * tooltip goes on saying the same thing while new data stretches the axes beneath it.
 *
 * @typedef {{x: number, y: number, step: number, value: number}} Pointer
 */

/** Anything shorter is a click. */
const MIN_DRAG_PX = 6;

/**
 * @param {object} props
 * @param {Scene} props.scene
 * @param {(range: Range | undefined) => void} props.onZoom
 * @param {(pointer: Pointer) => ComponentChild} props.children What to show at the pointer.
 */
export function Plot({ scene, onZoom, children }) {
  const [pointer, setPointer] = useState(/** @type {Pointer | null} */ (null));
  const [dragStart, setDragStart] = useState(/** @type {number | null} */ (null));
  const { frame } = scene;
  const { left, top, right, bottom } = frame.area;

  /** @param {PointerEvent & {currentTarget: HTMLElement}} event */
  function track(event) {
    const box = event.currentTarget.getBoundingClientRect();
    const x = Math.min(Math.max(event.clientX - box.left, left), right);
    const y = Math.min(Math.max(event.clientY - box.top, top), bottom);
    setPointer({ x, y, step: frame.x.valueAt(x), value: frame.y.valueAt(y) });
    return x;
  }

  /** @param {PointerEvent & {currentTarget: HTMLElement}} event */
  function press(event) {
    if (event.button === 0) {
      event.currentTarget.setPointerCapture(event.pointerId);
      setDragStart(track(event));
    }
  }

  /** @param {PointerEvent & {currentTarget: HTMLElement}} event */
  function release(event) {
    const end = track(event);
    setDragStart(null);

    if (dragStart !== null && Math.abs(end - dragStart) >= MIN_DRAG_PX) {
      setPointer(null);
      onZoom(draggedSteps(frame.x, [dragStart, end]) ?? undefined);
    }
  }

  function clear() {
    setPointer(null);
    setDragStart(null);
  }

  const drag = pointer && dragStart !== null ? pointer.x - dragStart : 0;
  const dragging = Math.abs(drag) >= MIN_DRAG_PX;

  // A finger leaves as soon as it lifts, so its tooltip stays until the focus moves on.
  return (
    <div
      class="plot"
      tabIndex={-1}
      onPointerMove={track}
      onPointerDown={press}
      onPointerUp={release}
      onPointerLeave={(event) => event.pointerType !== "touch" && clear()}
      onPointerCancel={clear}
      onBlur={clear}
      onDblClick={() => onZoom(undefined)}
    >
      <Canvas scene={scene} />
      {pointer && !dragging && children(pointer)}
      {pointer && dragging && (
        <div
          class="plot-selection"
          style={{
            left: Math.min(pointer.x, pointer.x - drag),
            width: Math.abs(drag),
            top,
            height: bottom - top,
          }}
        />
      )}
    </div>
  );
}
