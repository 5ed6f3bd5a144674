// What the page says when the server wants a token, with a place to give it.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { presentToken, tokenIn } from "../../api/token.js";

/** @param {{tried: string | null}} props The token that the page's URL had, if that never worked. */
export function Locked({ tried }) {
  const field = useRef(/** @type {HTMLInputElement | null} */ (null));
  const [problem, setProblem] = useState("");

  /** @param {string} token */
  async function present(token) {
    setProblem("");

    const refusal = await presentToken(token);
    if (refusal) {
      setProblem(refusal);
    } else {
      location.reload();
    }
  }

  /** @param {Event} event */
  function submit(event) {
    event.preventDefault();
    field.current?.select();
    present(tokenIn(field.current?.value ?? ""));
  }

  useLayoutEffect(() => {
    field.current?.focus();

    // Only a second try tells a wrong token from a cookie that the browser did not keep.
    if (tried) {
      present(tried);
    }
  }, []);

  return (
    <main class="message">
      <h2>This server needs a token</h2>
      <p>
        Paste the URL that tailboard printed, which has a new token at each start. If it was started
        with <code>--token-file</code>, paste what that file holds.
      </p>
      <form onSubmit={submit}>
        <input
          ref={field}
          type="password"
          aria-label="Token or URL"
          placeholder="Token or URL"
          autocomplete="off"
          required
        />
        <button>Open</button>
      </form>
      <p class="bad" role="alert">
        {problem}
      </p>
    </main>
  );
}
