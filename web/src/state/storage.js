// The browser's storage, which throws where it is forbidden.

/**
 * Without storage, what would be kept there lasts as long as the page.
 *
 * @param {() => string | null | void} use
 */
export function withStorage(use) {
  try {
    return use() ?? null;
  } catch {
    return null;
  }
}
