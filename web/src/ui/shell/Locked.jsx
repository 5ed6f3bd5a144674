// What the page says when the server wants a token, with a place to give it.

import { useState } from "preact/hooks";
import { presentToken } from "../../api/token.js";

export function Locked() {
  const [token, setToken] = useState("");
  const [problem, setProblem] = useState("");

  /** @param {Event} event */
  async function submit(event) {
    event.preventDefault();
    setProblem("");

    const refusal = await presentToken(token.trim());
    if (refusal) {
      setProblem(refusal);
    } else {
      location.reload();
    }
  }

  return (
    <main class="message">
      <h2>This server needs a token</h2>
      <p>
        If tailboard was started with <code>--token-file</code>, paste what that file holds.
        Otherwise open the URL that it printed, which has a new token at each start.
      </p>
      <form onSubmit={submit}>
        <input
          type="password"
          aria-label="Token"
          placeholder="Token"
          autocomplete="off"
          required
          onInput={(event) => setToken(event.currentTarget.value)}
        />
        <button>Open</button>
      </form>
      <p class="bad" role="alert">
        {problem}
      </p>
    </main>
  );
}
