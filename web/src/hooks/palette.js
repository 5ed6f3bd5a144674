// The theme's colours for canvases, which cannot use the style sheet's variables themselves.

import { COLOURS } from "../model/slots.js";
import { createStore } from "../state/store.js";
import { theme } from "../state/theme.js";
import { useStore } from "./services.js";

/** @typedef {ReturnType<typeof readPalette>} Palette */

function readPalette() {
  const style = getComputedStyle(document.documentElement);
  const read = (/** @type {string} */ name) => style.getPropertyValue(name).trim();

  return {
    font: `11px ${read("--font")}`,
    text: read("--text"),
    label: read("--text-muted"),
    grid: read("--grid"),
    surface: read("--surface"),
    bad: read("--diverged"),
    runs: Array.from({ length: COLOURS }, (_, i) => read(`--run-${i}`)),
  };
}

const palette = createStore(readPalette());

theme.subscribe(() => palette.update(readPalette()));

export function usePalette() {
  return useStore(palette);
}
