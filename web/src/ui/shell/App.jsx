// The whole page: the verdict first, then the runs, and their charts or their table.

import { useSelection, useTaggedRuns } from "../../hooks/selection.js";
import { useServices, useStore, useView } from "../../hooks/services.js";
import { describeTab } from "../../model/verdict.js";
import { Board } from "../board/Board.jsx";
import { Enlarged } from "../board/Enlarged.jsx";
import { Compare } from "../compare/Compare.jsx";
import { Verdict } from "../health/Verdict.jsx";
import { RunPanel } from "../runs/RunPanel.jsx";
import { Locked } from "./Locked.jsx";
import { NoRuns } from "./NoRuns.jsx";
import { useTab } from "./tab.js";
import { Toolbar } from "./Toolbar.jsx";
import { TopBar } from "./TopBar.jsx";

/** @import { Selection } from "../../hooks/selection.js" */

/** @param {{selection: Selection, loading: boolean}} props */
function Dashboard({ selection, loading }) {
  const [{ tab }] = useView();
  const query = useTaggedRuns(selection.shown);
  const tagged = query.data ?? [];

  return (
    <main class="layout">
      <Verdict selection={selection} loading={loading} />
      <RunPanel selection={selection} />
      <div class="workspace">
        <Toolbar />
        {tab === "charts" && <Board selection={selection} query={query} />}
        {tab === "compare" && <Compare selection={selection} tagged={tagged} />}
      </div>
      <Enlarged selection={selection} tagged={tagged} />
    </main>
  );
}

export function App() {
  const feed = useStore(useServices().feed);
  const { lost, locked } = feed;
  const status = locked ? null : feed.status;
  const selection = useSelection(feed);
  const { trials } = selection;

  const diverged = status?.loading ? [] : trials.filter((run) => run.state === "diverged");
  useTab(describeTab(diverged, lost, status?.logdirs ?? []), diverged.length > 0);

  return (
    <>
      <TopBar status={status} lost={lost} locked={locked} />
      {locked && <Locked />}
      {status && trials.length === 0 && <NoRuns status={status} />}
      {status && trials.length > 0 && <Dashboard selection={selection} loading={status.loading} />}
    </>
  );
}
