// Gets past a server that wants a token.

import { LockedError, request, status } from "./request.js";

/**
 * @param {string} pasted A token, or any text that holds a URL with one.
 */
export function tokenIn(pasted) {
  const [query = ""] = /[?&]token=[^&#\s]+/.exec(pasted) ?? [];
  return new URLSearchParams(query).get("token") ?? pasted.trim();
}

/**
 * Trades a token for the server's cookie.
 *
 * @param {string} token
 * @returns {Promise<string>} What went wrong, if anything.
 */
export async function presentToken(token) {
  try {
    const visit = await request(`./?${new URLSearchParams({ token })}`, undefined, "HEAD");
    if (visit.status === 401) {
      return "That token was refused.";
    }
    await status();
    return "";
  } catch (error) {
    return error instanceof LockedError
      ? "The token is right, but the browser did not keep the cookie. Try a tab of its own."
      : "The server is out of reach.";
  }
}
