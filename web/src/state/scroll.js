// Keeps the scroll position over a reload. The browser gives up on that before the charts have come.

import { withStorage } from "./storage.js";

const STORAGE_KEY = `tailboard-scroll ${location.pathname}`;

/** Reports may still appear above the charts when the page is first tall enough. */
const SETTLE_MS = 3000;

const USER_EVENTS = ["wheel", "pointerdown", "keydown", "popstate"];

/** @param {number} top */
function holdAt(top) {
  const observer = new ResizeObserver(() => {
    scrollTo(0, top);
    if (scrollY >= Math.floor(top)) {
      setTimeout(release, SETTLE_MS);
    }
  });
  const release = () => observer.disconnect();

  observer.observe(document.body);
  USER_EVENTS.forEach((type) => addEventListener(type, release, { once: true, passive: true }));
}

export function keepScroll() {
  const [visit] = /** @type {PerformanceNavigationTiming[]} */ (
    performance.getEntriesByType("navigation")
  );
  const top = Number(withStorage(() => sessionStorage.getItem(STORAGE_KEY)));
  if (top > 0 && visit?.type !== "navigate") {
    holdAt(top);
  }

  addEventListener("pagehide", () =>
    withStorage(() => sessionStorage.setItem(STORAGE_KEY, String(scrollY))),
  );
}
