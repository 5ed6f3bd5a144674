// One clock for the page, so that ages count up together.

import { createStore } from "../state/store.js";
import { useStore } from "./services.js";

const TICK_MS = 1000;

const clock = createStore({ now: Date.now() / 1000 });

setInterval(() => clock.update({ now: Date.now() / 1000 }), TICK_MS);

/** Unix seconds. The component renders again at each tick. */
export function useNow() {
  return useStore(clock).now;
}
