// The browser tab's title and icon, which are all that shows of a page in the background.

import { useLayoutEffect } from "preact/hooks";
import { STATE_GLYPHS } from "../../widgets/RunLabels.jsx";

const { outline, sign } = STATE_GLYPHS.diverged;

const DIVERGED_ICON = `data:image/svg+xml,${encodeURIComponent(
  `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16" stroke-linecap="round">` +
    `<path d="${outline}" fill="#d92d35" stroke="#d92d35"/>` +
    `<path d="${sign}" stroke="#fff" stroke-width="2"/></svg>`,
)}`;

const icon = /** @type {HTMLLinkElement} */ (document.querySelector("link[rel=icon]"));

/** As the page came, so that a title given to the server is kept. */
export const USUAL = { title: document.title, icon: icon.href };

/**
 * @param {string} news Empty if there is none.
 * @param {boolean} broken Whether a run has diverged or crashed.
 */
export function useTab(news, broken) {
  useLayoutEffect(() => {
    document.title = news ? `${news} · ${USUAL.title}` : USUAL.title;
    icon.href = broken ? DIVERGED_ICON : USUAL.icon;
  }, [news, broken]);
}
