// What the page says until there is a run: where the server is looking, and how to log there.

/** @import { Status } from "../../api/types.js" */

/**
 * @param {string} folder As a Python string.
 * @returns {[framework: string, code: string][]}
 */
function examples(folder) {
  return [
    [
      "PyTorch",
      "from torch.utils.tensorboard import SummaryWriter\n\n" +
        `writer = SummaryWriter(${folder}, flush_secs=5)\n` +
        'writer.add_scalar("loss", loss, step)',
    ],
    ["Keras", `board = keras.callbacks.TensorBoard(${folder})\nmodel.fit(x, y, callbacks=[board])`],
  ];
}

/** @param {{status: Status}} props */
export function NoRuns({ status }) {
  const runFolder = `${(status.logdirs[0] ?? "logs").replace(/\/+$/, "")}/first-run`;

  return (
    <main class="message">
      <h2>{status.loading ? "Looking for logs" : "No event files or text logs yet"}</h2>
      <p>
        Runs appear here as soon as an event file, or a training&apos;s CSV, JSON or console output,
        is written in or below:
      </p>
      <ul>
        {status.logdirs.map((folder) => (
          <li key={folder}>
            <code>{folder}</code>
          </li>
        ))}
      </ul>
      {examples(JSON.stringify(runFolder)).map(([framework, code]) => (
        <section key={framework}>
          <h3>To log from {framework}</h3>
          <pre>
            <code>{code}</code>
          </pre>
        </section>
      ))}
      <p>
        To look around first, run <code>tailboard demo</code>.
      </p>
    </main>
  );
}
