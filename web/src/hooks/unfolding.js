// A panel that its button unfolds, until Esc or a click or the focus goes elsewhere.

import { useLayoutEffect, useRef, useState } from "preact/hooks";

/** `root` has the props of the element that holds the button, and after it the panel. */
export function useUnfolding() {
  const ref = useRef(/** @type {HTMLDivElement | null} */ (null));
  const [open, setOpen] = useState(false);

  useLayoutEffect(() => {
    const listening = new AbortController();
    const leave = (/** @type {Event} */ { target }) =>
      ref.current?.contains(/** @type {Node} */ (target)) || setOpen(false);

    for (const type of open ? ["pointerdown", "focusin"] : []) {
      addEventListener(type, leave, { signal: listening.signal });
    }
    return () => listening.abort();
  }, [open]);

  /**
   * Safari gives a clicked button no focus, and Esc would then not reach the panel.
   *
   * @param {boolean} next
   */
  function unfold(next) {
    ref.current?.querySelector("button")?.focus();
    setOpen(next);
  }

  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    if (open && event.key === "Escape") {
      event.preventDefault();
      unfold(false);
    }
  }

  return { open, unfold, root: { ref, onKeyDown } };
}
