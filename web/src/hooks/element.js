// Watches an element's size, and whether it is on or near the screen.

import { useLayoutEffect, useState } from "preact/hooks";

/** @import { RefObject } from "preact" */
/** @import { Size } from "../model/frame.js" */

/** Charts this near get ready before they are scrolled to. */
const NEAR_MARGIN = "300px 0px";

/** @type {WeakMap<Element, (near: boolean) => void>} */
const nearListeners = new WeakMap();

/** Charts that fly past faster than this cannot be read, and are not worth fetching or drawing. */
const FLING_PX_PER_MS = 1.5;
const FLING_ENDS_MS = 100;

/** @type {Set<Element> | null} During a fling: those that have come near. */
let held = null;
let lastScroll = { y: 0, time: 0 };
let flingTimer = 0;

function endFling() {
  held?.forEach((element) => nearListeners.get(element)?.(true));
  held = null;
}

addEventListener("scroll", ({ timeStamp }) => {
  if (Math.abs(scrollY - lastScroll.y) > FLING_PX_PER_MS * (timeStamp - lastScroll.time)) {
    held ??= new Set();
    clearTimeout(flingTimer);
    flingTimer = setTimeout(endFling, FLING_ENDS_MS);
  }
  lastScroll = { y: scrollY, time: timeStamp };
});

/** @param {IntersectionObserverEntry} entry */
function noteNearness({ target, isIntersecting }) {
  if (held && isIntersecting) {
    held.add(target);
  } else {
    held?.delete(target);
    nearListeners.get(target)?.(isIntersecting);
  }
}

/** Shared, as there can be thousands of charts. */
const nearObserver = new IntersectionObserver((entries) => entries.forEach(noteNearness), {
  rootMargin: NEAR_MARGIN,
});

/** @param {RefObject<Element>} ref */
export function useNearScreen(ref) {
  const [near, setNear] = useState(false);

  useLayoutEffect(() => {
    const element = ref.current;
    if (!element) {
      return undefined;
    }

    nearListeners.set(element, setNear);
    nearObserver.observe(element);
    return () => nearObserver.unobserve(element);
  }, [ref]);

  return near;
}

/**
 * @param {RefObject<Element>} ref
 * @returns {Size | null} Null until the first layout.
 */
export function useSize(ref) {
  const [size, setSize] = useState(/** @type {Size | null} */ (null));

  useLayoutEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) => {
      setSize({ width: Math.floor(contentRect.width), height: Math.floor(contentRect.height) });
    });
    if (ref.current) {
      observer.observe(ref.current);
    }
    return () => observer.disconnect();
  }, [ref]);

  return size;
}
