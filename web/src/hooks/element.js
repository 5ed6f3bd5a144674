// Watches an element's size, and whether it is on or near the screen.

import { useLayoutEffect, useState } from "preact/hooks";

/** @import { RefObject } from "preact" */
/** @import { Size } from "../model/frame.js" */

/** Charts this near get ready before they are scrolled to. */
const NEAR_MARGIN = "300px 0px";

/** @type {WeakMap<Element, (near: boolean) => void>} */
const nearListeners = new WeakMap();

/** Shared, as there can be thousands of charts. */
const nearObserver = new IntersectionObserver(
  (entries) => entries.forEach((entry) => nearListeners.get(entry.target)?.(entry.isIntersecting)),
  { rootMargin: NEAR_MARGIN },
);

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
