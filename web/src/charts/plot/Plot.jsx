// A drawn scene that answers to the mouse, fingers and keys, and shows the other charts' cursor.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useStore } from "../../hooks/services.js";
import { isOfMachine } from "../../model/board.js";
import { clamp } from "../../model/numbers.js";
import { limitRange, scaleRange, snapRange } from "../../model/zoom.js";
import { createStore } from "../../state/store.js";
import { Canvas } from "./Canvas.jsx";
import { useGestures } from "./gestures.js";
import { Crosshair } from "./Overlays.jsx";

/** @import { ComponentChild } from "preact" */
/** @import { Range } from "../../api/types.js" */
/** @import { ChartProps } from "../types.js" */
/** @import { Scene } from "./Canvas.jsx" */

/**
 * Where the pointer last moved to. Its value on the x axis is kept along with the pixels, so that a
 * tooltip goes on saying the same thing while new data stretches the axes beneath it.
 *
 * @typedef {{left: number, top: number, x: number}} Pointer
 */

const KEY_ZOOM = 0.5;
const LONG_STRIDE = 10;

const sharedCursor = createStore({ at: /** @type {{measure: string, x: number} | null} */ (null) });

/**
 * The stop that a key leads to, or undefined if it is no key for moving.
 *
 * @param {KeyboardEvent} event
 * @param {number[]} stops
 * @param {number | undefined} from
 */
function stopAfterKey({ key, shiftKey }, stops, from) {
  const last = stops.length - 1;
  const stride = shiftKey ? LONG_STRIDE : 1;
  const after = from === undefined ? 0 : stops.findLastIndex((x) => x <= from) + stride;
  const before = from === undefined ? last : stops.findLastIndex((x) => x < from) + 1 - stride;

  const index = { ArrowRight: after, ArrowLeft: before, Home: 0, End: last }[key];
  return index === undefined ? undefined : stops[clamp(index, [0, last])];
}

/**
 * @param {Pick<ChartProps, "chart" | "zoom" | "onZoom" | "at"> & {
 *   scene: Scene,
 *   children: (pointer: Pointer) => ComponentChild,
 * }} props `children` gives what to show at the pointer.
 */
export function Plot({ chart, scene, zoom, onZoom, at, children }) {
  const { frame, stops } = scene;
  const { top, bottom } = frame.area;
  const [pointer, setPointer] = useState(/** @type {Pointer | null} */ (null));
  const shared = useStore(sharedCursor).at;
  const measure = frame.xMode === "step" && isOfMachine(chart.tag) ? "sample" : frame.xMode;

  const whole = useRef(/** @type {Range | undefined} */ (undefined));
  if (!zoom) {
    whole.current = frame.span;
  }

  useLayoutEffect(() => {
    if (!pointer) {
      return undefined;
    }
    const own = { measure, x: pointer.x };
    sharedCursor.update({ at: own });
    return () => sharedCursor.get().at === own && sharedCursor.update({ at: null });
  }, [pointer]);

  /** @param {number} x */
  const pointerAt = (x) => ({ x, left: frame.x.place(x), top: frame.between[0] });

  /** @param {number} x */
  const inView = (x) => x >= frame.span[0] && x <= frame.span[1];

  /** @param {Range} range */
  const zoomTo = (range) => onZoom(limitRange(snapRange(range, frame.xMode), whole.current));

  const { dragged, handlers } = useGestures(frame, setPointer, zoomTo);
  const reading = pointer ?? (at !== null && !dragged && inView(at) ? pointerAt(at) : null);

  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    const stop = stopAfterKey(event, stops, reading?.x);
    const factor = { "+": KEY_ZOOM, "=": KEY_ZOOM, "-": 1 / KEY_ZOOM }[event.key];

    if (event.ctrlKey || event.metaKey || event.altKey) {
      return;
    } else if (stop !== undefined) {
      setPointer(pointerAt(stop));
    } else if (factor) {
      zoomTo(scaleRange(frame.span, reading?.x ?? (frame.span[0] + frame.span[1]) / 2, factor));
    } else if (event.key === "0") {
      onZoom(undefined);
    } else if (event.key === "Escape" && pointer) {
      setPointer(null);
    } else {
      return;
    }
    event.preventDefault();
  }

  return (
    <div
      class="plot"
      tabIndex={0}
      role="application"
      aria-roledescription="chart"
      aria-label={`${chart.tag}. Arrow keys read it, plus and minus zoom.`}
      {...handlers}
      onKeyDown={onKeyDown}
      onBlur={() => setPointer(null)}
      onDblClick={() => onZoom(undefined)}
    >
      <Canvas scene={scene} />
      {!reading && shared?.measure === measure && inView(shared.x) && (
        <Crosshair frame={frame} at={shared.x} />
      )}
      {pointer && at !== null && inView(at) && <Crosshair frame={frame} at={at} />}
      <div aria-live="polite">{reading && children(reading)}</div>
      {dragged && (
        <div
          class="plot-dragged"
          style={{
            left: Math.min(...dragged),
            width: Math.abs(dragged[1] - dragged[0]),
            top,
            height: bottom - top,
          }}
        />
      )}
    </div>
  );
}
