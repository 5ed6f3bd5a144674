// What the charts leave out: series that cannot be drawn, and the server's notices on the files.

import { isDrawn } from "../../charts/kinds.js";
import { useQuery } from "../../hooks/query.js";
import { useServices } from "../../hooks/services.js";
import { formatCount, formatInteger } from "../../model/format.js";
import { RunName } from "../../widgets/RunLabels.jsx";

/** @import { TaggedRun } from "../../model/board.js" */

/** @param {{kind: string}} series A layout is not drawn, but followed. */
function isLeftOut(series) {
  return !isDrawn(series) && series.kind !== "layout";
}

/** @param {{summary: string, lines: {run: string, text: string}[]}} props */
function Footnote({ summary, lines }) {
  if (lines.length === 0) {
    return null;
  }

  return (
    <details class="footnote">
      <summary>{summary}</summary>
      <ul>
        {lines.map(({ run, text }, i) => (
          <li key={i}>
            <strong>
              <RunName name={run} />
            </strong>{" "}
            <span>{text}</span>
          </li>
        ))}
      </ul>
    </details>
  );
}

/** @param {{runs: TaggedRun[]}} props */
export function Footnotes({ runs }) {
  const { api } = useServices();
  const undrawn = runs.flatMap((run) => run.tags.filter(isLeftOut).map(() => run));
  const folders = [...new Set(undrawn.flatMap((run) => run.folders))];

  const { data = [] } = useQuery(
    (signal) => api.summaries({ runs: folders }, signal),
    folders,
    undrawn.length,
  );
  const others = data.filter(isLeftOut);
  const notices = runs.flatMap(({ name, notices: all }) =>
    all.map(({ message }) => ({ run: name, text: message })),
  );

  return (
    <div>
      <Footnote
        summary={`${formatInteger(others.length)} series that cannot be drawn`}
        lines={others.map(({ run, tag, kind, detail = kind }) => ({
          run,
          text: `${tag}: ${detail}`,
        }))}
      />
      <Footnote summary={`${formatCount(notices.length, "notice")} on the files`} lines={notices} />
    </div>
  );
}
