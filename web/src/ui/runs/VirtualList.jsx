// A scrolling list of equal rows, of which only those in view exist.

import { useRef, useState } from "preact/hooks";
import { useSize } from "../../hooks/element.js";

/** @import { ComponentChild, JSX } from "preact" */

/** Rows beyond each edge, which also let Tab move on past it. */
const SPARE_ROWS = 6;

/**
 * @template {{name: string}} T
 * @param {{items: T[], rowPx: number, children: (item: T) => ComponentChild}
 *   & Pick<JSX.IntrinsicElements["div"], "onClickCapture" | "onMouseLeave">} props
 */
export function VirtualList({ items, rowPx, children, ...handlers }) {
  const ref = useRef(/** @type {HTMLDivElement | null} */ (null));
  const size = useSize(ref);
  const [topRow, setTopRow] = useState(0);

  const start = Math.max(topRow - SPARE_ROWS, 0);
  const end = topRow + Math.ceil((size?.height ?? 0) / rowPx) + SPARE_ROWS;

  return (
    <div
      class="virtual-list"
      ref={ref}
      {...handlers}
      onScroll={(event) => setTopRow(Math.floor(event.currentTarget.scrollTop / rowPx))}
    >
      <ul style={{ height: items.length * rowPx }}>
        {items.slice(start, end).map((item, i) => (
          <li key={item.name} style={{ top: (start + i) * rowPx, height: rowPx }}>
            {children(item)}
          </li>
        ))}
      </ul>
    </div>
  );
}
