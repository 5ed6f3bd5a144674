// Shows a long list a page at a time.

import { useState } from "preact/hooks";
import { formatInteger } from "../model/format.js";

/** @import { ComponentChildren } from "preact" */

/** Even empty cards and rows slow the page down if there are many thousands. */
const PAGE = 600;

/**
 * The first page of a list, and a button for the next while there is one.
 *
 * @template T
 * @param {T[]} items
 * @returns {[T[], ComponentChildren]}
 */
export function usePages(items) {
  const [count, setCount] = useState(PAGE);
  const more = items.length > count && (
    <button class="link more" onClick={() => setCount(count + PAGE)}>
      Show more ({formatInteger(items.length - count)} left)
    </button>
  );
  return [items.slice(0, count), more];
}
