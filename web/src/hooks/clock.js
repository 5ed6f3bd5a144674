// The time, for ages that count up.

import { useEffect, useState } from "preact/hooks";

const TICK_MS = 1000;

/** Unix seconds. The component renders again every second. */
export function useNow() {
  const [, setTicks] = useState(0);

  useEffect(() => {
    const timer = setInterval(() => setTicks((ticks) => ticks + 1), TICK_MS);
    return () => clearInterval(timer);
  }, []);

  return Date.now() / 1000;
}
