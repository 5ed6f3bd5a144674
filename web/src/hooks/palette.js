// The theme's colours for canvases, which cannot use the style sheet's variables themselves.

import { useLayoutEffect } from "preact/hooks";
import { MAX_SHOWN } from "../model/slots.js";
import { createStore } from "../state/store.js";
import { theme } from "../state/theme.js";
import { useStore } from "./services.js";

/** @typedef {ReturnType<typeof readPalette>} Palette */

function readPalette() {
  const style = getComputedStyle(document.documentElement);
  const read = (/** @type {string} */ name) => style.getPropertyValue(name).trim();

  return {
    font: read("--font"),
    text: read("--text"),
    label: read("--text-muted"),
    grid: read("--grid"),
    surface: read("--surface"),
    bad: read("--diverged"),
    runs: Array.from({ length: MAX_SHOWN }, (_, i) => read(`--run-${i}`)),
  };
}

/** The light theme's, since saved figures are on white. */
export function paperPalette() {
  const { dataset } = document.documentElement;
  const shown = dataset.theme;

  dataset.theme = "light";
  const light = readPalette();
  dataset.theme = shown;
  return light;
}

const palette = createStore(readPalette());

theme.subscribe(() => palette.update(readPalette()));

export function usePalette() {
  return useStore(palette);
}

/**
 * Puts the colours that the user chose in place of the theme's.
 *
 * @param {(string | undefined)[]} colours Six hexadecimal digits, by slot.
 */
export function useChosenColours(colours) {
  useLayoutEffect(() => {
    const { style } = document.documentElement;
    for (let slot = 0; slot < MAX_SHOWN; slot++) {
      style.setProperty(`--run-${slot}`, colours[slot] ? `#${colours[slot]}` : null);
    }

    const next = readPalette();
    if (String(next.runs) !== String(palette.get().runs)) {
      palette.update(next);
    }
  }, [colours.join().replace(/,+$/, "")]);
}
