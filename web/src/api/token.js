// Gets past a server that wants a token.

import { LockedError, status } from "./request.js";

/**
 * Trades a token for the server's cookie.
 *
 * @param {string} token
 * @returns {Promise<string>} What went wrong, if anything.
 */
export async function presentToken(token) {
  try {
    const visit = await fetch(`./?${new URLSearchParams({ token })}`, { method: "HEAD" });
    if (visit.status === 401) {
      return "That is not the token.";
    }
    await status();
    return "";
  } catch (error) {
    return error instanceof LockedError
      ? "The token is right, but the browser did not keep the cookie. Try a tab of its own."
      : "The server is out of reach.";
  }
}
