// What the charts leave out: tags of other kinds, and the server's notices on the files.

import { useMemo } from "preact/hooks";
import { collectTags } from "../../model/board.js";
import { formatCount } from "../../model/format.js";

/** @import { Run } from "../../api/types.js" */
/** @import { TaggedRun } from "../../model/board.js" */

/** @param {{summary: string, lines: [subject: string, text: string][]}} props */
function Footnote({ summary, lines }) {
  if (lines.length === 0) {
    return null;
  }

  return (
    <details class="footnote">
      <summary>{summary}</summary>
      <ul>
        {lines.map(([subject, text], i) => (
          <li key={i}>
            <strong>{subject}</strong> {text}
          </li>
        ))}
      </ul>
    </details>
  );
}

/** @param {{runs: Run[], tagged: TaggedRun[]}} props */
export function Footnotes({ runs, tagged }) {
  const undrawn = useMemo(() => collectTags(tagged, ["text", "image", "other"]), [tagged]);
  const notices = runs.flatMap(({ name, notices: all }) => all.map((notice) => ({ name, notice })));

  return (
    <div>
      <Footnote
        summary={`${formatCount(undrawn.length, "tag")} of other kinds, not drawn here`}
        lines={undrawn.map(({ tag, kind }) => [tag, kind])}
      />
      <Footnote
        summary={`${formatCount(notices.length, "notice")} on the files`}
        lines={notices.map(({ name, notice }) => [name, notice.message])}
      />
    </div>
  );
}
