// Adds tags to the enlarged chart, and takes them off. The result stays on the board.

import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { useView } from "../../hooks/services.js";
import { fitOneChart } from "../../model/board.js";
import { formatInteger } from "../../model/format.js";
import { combinedId } from "../../model/ids.js";
import { nameMatcher } from "../../model/names.js";
import { sortTags } from "../../model/tags.js";
import { SearchBox } from "../../widgets/Controls.jsx";
import { PathName } from "../../widgets/RunLabels.jsx";
import { Key } from "./Key.jsx";

/** @import { Tag } from "../../api/types.js" */
/** @import { Chart, LoggedTag } from "../../model/board.js" */

const MAX_OFFERED = 8;

/** @param {{tags: Tag[], onPick: (tag: string) => void, onClose: () => void}} props */
function Offers({ tags, onPick, onClose }) {
  const ref = useRef(/** @type {HTMLDivElement | null} */ (null));
  const [search, setSearch] = useState("");
  const matches = nameMatcher(search);
  const found = sortTags(tags.filter(({ tag }) => matches(tag)));

  const stops = () => [...(ref.current?.querySelectorAll("input, button") ?? [])];
  const focus = (/** @type {number} */ i) => /** @type {HTMLElement} */ (stops()[i])?.focus();
  useLayoutEffect(() => focus(0), []);

  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    const place = stops().indexOf(/** @type {Element} */ (event.target));
    const exact = found.find(({ tag }) => tag === search) ?? found[0];

    /** @type {Record<string, (() => void) | false | undefined>} */
    const actions = {
      Escape: onClose,
      ArrowDown: () => focus(place + 1),
      ArrowUp: () => focus(place - 1),
      Enter: place === 0 && exact && (() => onPick(exact.tag)),
    };
    const action = actions[event.key];
    if (action) {
      event.preventDefault();
      action();
    }
  }

  return (
    <>
      <div class="offers-backdrop" onClick={onClose} />
      <div class="offers" role="group" aria-label="Tags to add" ref={ref} onKeyDown={onKeyDown}>
        <SearchBox label="Find a tag" value={search} onText={setSearch} />
        {found.slice(0, MAX_OFFERED).map(({ tag }) => (
          <button key={tag} aria-label={tag} onClick={() => onPick(tag)}>
            <PathName path={tag} />
          </button>
        ))}
        {found.length === 0 && <p class="muted">No other tag that fits matches.</p>}
        {found.length > MAX_OFFERED && (
          <p class="muted">and {formatInteger(found.length - MAX_OFFERED)} more</p>
        )}
      </div>
    </>
  );
}

/** @param {{chart: Chart, tags: LoggedTag[]}} props `tags` are all that it could show. */
export function TagPicker({ chart, tags }) {
  const [view, updateView] = useView();
  const [offering, setOffering] = useState(false);
  const button = useRef(/** @type {HTMLButtonElement | null} */ (null));
  const { others, full } = useMemo(() => {
    const drawn = tags.filter(({ tag }) => chart.tags.includes(tag));
    const absent = tags.filter((series) => !drawn.includes(series));
    const fitting = absent.filter((series) => fitOneChart([...drawn, series]));
    return { others: fitting, full: fitting.length === 0 && absent.length > 0 };
  }, [chart, tags]);

  function close() {
    setOffering(false);
    button.current?.focus();
  }

  /** @param {string[]} next */
  function show(next) {
    const id = combinedId(chart.kind, next);
    const range = view.zoom.get(chart.id);
    const replace = (/** @type {string[]} */ ids) =>
      ids.includes(chart.id) ? ids.map((one) => (one === chart.id ? id : one)) : [...ids, id];

    updateView({
      open: id,
      chart: [...new Set(replace(view.chart))].filter((one) => next.length > 1 || one !== id),
      zoom: range ? new Map(view.zoom).set(id, range) : view.zoom,
    });
    close();
  }

  return (
    <Key chart={chart} onRemove={(tag) => show(chart.tags.filter((other) => other !== tag))}>
      <button
        class="link"
        ref={button}
        aria-expanded={offering}
        aria-disabled={full}
        onClick={() => setOffering(!full && !offering)}
      >
        {full ? "No room for another tag" : "+ Add a tag"}
      </button>
      {offering && (
        <Offers tags={others} onPick={(tag) => show([...chart.tags, tag])} onClose={close} />
      )}
    </Key>
  );
}
