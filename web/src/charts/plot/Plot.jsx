// A drawn scene that answers to the mouse, fingers and keys, and shows the other charts' cursor.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useStore } from "../../hooks/services.js";
import { clamp, nearest } from "../../model/numbers.js";
import { isOfMachine } from "../../model/tags.js";
import { isSound, limitRange, roundRange, scaleRange, snapRange } from "../../model/zoom.js";
import { createStore } from "../../state/store.js";
import { Canvas } from "./Canvas.jsx";
import { useGestures } from "./gestures.js";
import { Crosshair, Dragged } from "./Overlays.jsx";

/** @import { ComponentChild } from "preact" */
/** @import { Range } from "../../api/types.js" */
/** @import { Frame } from "../../model/frame.js" */
/** @import { ChartProps } from "../types.js" */
/** @import { Scene } from "./scene.js" */

/**
 * Where the pointer last moved to. Its value on the x axis is kept along with the pixels, so that a
 * tooltip goes on saying the same thing while new data stretches the axes beneath it.
 *
 * @typedef {{left: number, top: number, x: number}} Pointer
 */

const KEY_ZOOM = 0.5;
const LONG_STRIDE = 10;

/** As a share of the y axis. */
const KEY_PAN = 0.25;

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
 * The y range that a key leads to: with Shift, up and down zoom in and out. Alone, they move a range
 * that was chosen, and otherwise scroll the page.
 *
 * @param {KeyboardEvent} event
 * @param {Frame} frame
 * @param {boolean} chosen
 * @returns {Range | undefined}
 */
function rangeAfterKey({ key, shiftKey }, { y, values }, chosen) {
  const up = { ArrowUp: 1, ArrowDown: -1 }[key];
  if (!up || !values || !(shiftKey || chosen)) {
    return undefined;
  }

  const [bottom, top] = values.map(y.place);
  const pan = up * KEY_PAN * (top - bottom);
  return shiftKey
    ? scaleRange(y, values, y.valueAt((bottom + top) / 2), KEY_ZOOM ** up)
    : [y.valueAt(bottom + pan), y.valueAt(top + pan)];
}

/**
 * Charts with the same measure share their cursor.
 *
 * @param {Scene} scene
 * @param {string} tag
 */
function measureOf({ frame: { xMode }, captions }, tag) {
  if (xMode === "tag") {
    return `tag:${captions.x}`;
  }
  return xMode === "step" && isOfMachine(tag) ? "sample" : xMode;
}

/**
 * @param {Pick<ChartProps, "chart" | "zoom" | "onZoom" | "at"> & {
 *   scene: Scene,
 *   stale?: boolean,
 *   yRange?: Range,
 *   onRange?: (range: Range | undefined) => void,
 *   children: (pointer: Pointer) => ComponentChild,
 * }} props `children` gives what to show at the pointer. A `stale` scene answers older settings.
 */
export function Plot({ chart, scene, stale, zoom, onZoom, yRange, onRange, at, children }) {
  const { frame, stops } = scene;
  const { area } = frame;
  const [pointer, setPointer] = useState(/** @type {Pointer | null} */ (null));
  const shared = useStore(sharedCursor).at;
  const measure = measureOf(scene, chart.tag);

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
  function zoomTo(range) {
    const snapped = snapRange(range, frame.xMode);
    if (isSound(snapped)) {
      onZoom(limitRange(snapped, whole.current ?? scene.limits));
    }
  }

  /** @param {Range} range */
  function rangeTo(range) {
    const rounded = roundRange(range);
    if (isSound(rounded)) {
      onRange?.(rounded);
    }
  }

  function reset() {
    onZoom(undefined);
    onRange?.(undefined);
  }

  const { dragged, handlers } = useGestures(frame, setPointer, zoomTo, onRange && rangeTo);
  const reading = pointer ?? (at !== null && !dragged && inView(at) ? pointerAt(at) : null);

  /**
   * The cursor is on the point nearest to the pointer, so that is what must stay in place.
   *
   * @param {number} factor
   */
  function zoomOnCursor(factor) {
    const middle = frame.x.valueAt((area.left + area.right) / 2);
    const points = stops.map((x) => ({ x }));
    const centre = reading && points.length > 0 ? nearest(points, reading.x).x : middle;
    if (pointer) {
      setPointer({ ...pointer, x: centre });
    }
    zoomTo(scaleRange(frame.x, frame.span, centre, factor));
  }

  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    const stop = stopAfterKey(event, stops, reading?.x);
    const factor = { "+": KEY_ZOOM, "=": KEY_ZOOM, "-": 1 / KEY_ZOOM }[event.key];
    const range = onRange && rangeAfterKey(event, frame, yRange !== undefined);

    if (event.ctrlKey || event.metaKey || event.altKey) {
      return;
    } else if (stop !== undefined) {
      setPointer(pointerAt(stop));
    } else if (factor) {
      zoomOnCursor(factor);
    } else if (range) {
      rangeTo(range);
    } else if (event.key === "0") {
      reset();
    } else {
      // Escape goes on to close an enlarged chart too.
      setPointer(event.key === "Escape" ? null : pointer);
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
      aria-busy={stale}
      aria-label={`${chart.title}. Arrow keys read it, plus and minus zoom.`}
      {...handlers}
      onKeyDown={onKeyDown}
      onBlur={() => setPointer(null)}
      onDblClick={reset}
    >
      <Canvas scene={scene} />
      {scene.empty && <p class="plot-blank">No points in this range</p>}
      {!reading && shared?.measure === measure && inView(shared.x) && (
        <Crosshair frame={frame} at={shared.x} />
      )}
      {pointer && at !== null && inView(at) && <Crosshair frame={frame} at={at} />}
      <div aria-live="polite">{reading && !scene.empty && children(reading)}</div>
      {dragged && <Dragged frame={frame} drag={dragged} />}
    </div>
  );
}
