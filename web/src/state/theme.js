// Light or dark. It follows the system until the user chooses, and is kept out of the URL: whoever
// is sent a link has their own.

import { withStorage } from "./storage.js";
import { createStore } from "./store.js";

const STORAGE_KEY = "tailboard-theme";

const systemDark = matchMedia("(prefers-color-scheme: dark)");

let chosen = withStorage(() => localStorage.getItem(STORAGE_KEY));

function apply() {
  const dark = chosen ? chosen === "dark" : systemDark.matches;
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  return { dark };
}

export const theme = createStore(apply());

systemDark.addEventListener("change", () => theme.update(apply()));

/** Switching back to the system's theme follows the system again. */
export function switchTheme() {
  const dark = !theme.get().dark;
  chosen = dark === systemDark.matches ? null : dark ? "dark" : "light";
  withStorage(() =>
    chosen ? localStorage.setItem(STORAGE_KEY, chosen) : localStorage.removeItem(STORAGE_KEY),
  );
  theme.update(apply());
}
