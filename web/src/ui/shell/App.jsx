// The whole page: the verdict first, then the runs and their charts.

import { useMemo } from "preact/hooks";
import { useSlots } from "../../hooks/selection.js";
import { useServices, useStore } from "../../hooks/services.js";
import { Board } from "../board/Board.jsx";
import { Verdict } from "../health/Verdict.jsx";
import { RunPanel } from "../runs/RunPanel.jsx";
import { NoRuns } from "./NoRuns.jsx";
import { TopBar } from "./TopBar.jsx";

export function App() {
  const feed = useStore(useServices().feed);
  const slots = useSlots(feed);
  const runs = useMemo(() => [...feed.runs.values()], [feed.runs]);

  return (
    <>
      <TopBar status={feed.status} lost={feed.lost} />
      {feed.status && runs.length === 0 && <NoRuns status={feed.status} />}
      {feed.status && runs.length > 0 && (
        <main class="layout">
          <Verdict runs={runs} slots={slots} loading={feed.status.loading} />
          <RunPanel runs={runs} slots={slots} />
          <Board runs={runs} slots={slots} />
        </main>
      )}
    </>
  );
}
