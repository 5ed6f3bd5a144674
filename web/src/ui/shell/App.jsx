// The whole page: the verdict first, then the runs, and their charts, layers or table.

import { useLayers } from "../../hooks/layers.js";
import { useSelection, useTaggedRuns } from "../../hooks/selection.js";
import { useServices, useStore, useView } from "../../hooks/services.js";
import { describeTab, toneOf } from "../../model/verdict.js";
import { Board, TagsFailure } from "../board/Board.jsx";
import { Enlarged } from "../board/Enlarged.jsx";
import { Compare } from "../compare/Compare.jsx";
import { Verdict } from "../health/Verdict.jsx";
import { Layers } from "../layers/Layers.jsx";
import { RunPanel } from "../runs/RunPanel.jsx";
import { Locked } from "./Locked.jsx";
import { NoRuns } from "./NoRuns.jsx";
import { useTab } from "./tab.js";
import { Toolbar } from "./Toolbar.jsx";
import { TopBar } from "./TopBar.jsx";

/** @import { Selection } from "../../hooks/selection.js" */

/** @param {{selection: Selection, loading: boolean, brief: boolean, exported: boolean}} props */
function Dashboard({ selection, loading, brief, exported }) {
  const [view] = useView();
  const tagging = useTaggedRuns(selection.shown);
  const { tagged, answered } = tagging;

  // Until the server has answered, a link to the layers is taken at its word.
  const layered = useLayers(selection, answered);
  const hasLayers = layered.data ? layered.data.length > 0 : view.tab === "layers";
  const tab = view.tab === "layers" && !hasLayers ? "charts" : view.tab;

  return (
    <main class="layout">
      <Verdict {...{ selection, loading, brief, exported }} />
      <RunPanel selection={selection} />
      <div class="workspace">
        <Toolbar tab={tab} hasLayers={hasLayers} runs={answered} />
        <TagsFailure error={tagging.error} />
        {tab === "charts" && <Board selection={selection} tagging={tagging} />}
        {tab === "layers" && <Layers selection={selection} query={layered} />}
        {tab === "compare" && <Compare selection={selection} tagged={tagged} />}
      </div>
      <Enlarged selection={selection} tagged={tagged} />
    </main>
  );
}

/** @param {{token: string | null}} props The token that the URL came with. */
export function App({ token }) {
  const feed = useStore(useServices().feed);
  const { lost, locked } = feed;
  const status = locked ? null : feed.status;
  const selection = useSelection(feed);
  const { runs, trials } = selection;

  const [diverged, crashed] = ["diverged", "crashed"].map((tone) =>
    status?.loading ? [] : trials.filter((trial) => toneOf(trial) === tone),
  );
  useTab(
    locked ? "Token needed" : describeTab(diverged, lost, status?.logdirs ?? [], crashed),
    diverged.length + crashed.length > 0,
  );

  return (
    <>
      <TopBar status={status} lost={lost} locked={locked} />
      {locked && <Locked tried={feed.status ? null : token} />}
      {status && runs.length === 0 && <NoRuns status={status} />}
      {status && runs.length > 0 && (
        <Dashboard
          selection={selection}
          loading={status.loading}
          brief={feed.brief}
          exported={Boolean(status.exported)}
        />
      )}
    </>
  );
}
