// What the page says until there is a run: where the server is looking.

/** @import { Status } from "../../api/types.js" */

/** @param {{status: Status}} props */
export function NoRuns({ status }) {
  return (
    <main class="no-runs">
      <h2>{status.loading ? "Looking for event files" : "No event files yet"}</h2>
      <p>
        Runs appear here as soon as a file with <code>tfevents</code> in its name is written in or
        below:
      </p>
      <ul>
        {status.logdirs.map((folder) => (
          <li key={folder}>
            <code>{folder}</code>
          </li>
        ))}
      </ul>
    </main>
  );
}
