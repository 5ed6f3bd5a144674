// What the page says when the server wants a token, with a place to give it.

import { useState } from "preact/hooks";
import { presentToken } from "../../api/client.js";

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
        Open the URL that tailboard printed when it started, or paste the token here. It makes a new
        token at each start, unless it reads one from <code>--token-file</code>.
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
