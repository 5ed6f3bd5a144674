// Saves a chart as a figure, or its points as CSV.

import { useState } from "preact/hooks";
import { sceneIn } from "../../charts/plot/Canvas.jsx";
import { figurePng, figureSvg, toFigure } from "../../charts/plot/figure.js";
import { paperPalette } from "../../hooks/palette.js";
import { useServices } from "../../hooks/services.js";
import { useUnfolding } from "../../hooks/unfolding.js";
import { fileName } from "../../model/files.js";
import { labelOf } from "../../model/labels.js";

/** @import { RefObject } from "preact" */

/** @typedef {() => Promise<string | Blob>} Make Gives a URL, or the bytes. */

/** Long enough for a browser to have begun the download. */
const KEEP_BLOB_MS = 60_000;

/**
 * @param {string | Blob} content
 * @param {string} name
 */
function download(content, name) {
  const link = document.createElement("a");
  link.download = name;
  link.href = typeof content === "string" ? content : URL.createObjectURL(content);
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), KEEP_BLOB_MS);
}

/**
 * @param {{title: string, notes?: string[], body: RefObject<HTMLElement>, csv?: Make}} props
 *   `body` holds the chart. A figure gives the `notes` after those of the chart's scene.
 */
export function SaveMenu({ title, notes = [], body, csv }) {
  const { feed } = useServices();
  const { open, unfold, root } = useUnfolding();
  const [problem, setProblem] = useState("");

  function toggle() {
    setProblem("");
    unfold(!open);
  }

  function figure() {
    const scene = sceneIn(body.current);
    if (!scene || scene.empty) {
      throw new Error("The chart shows nothing.");
    }
    const nameOf = (/** @type {string} */ run) => labelOf(feed.get(), run);
    return toFigure(scene, { title, notes, nameOf }, paperPalette());
  }

  /**
   * @param {string} format
   * @param {Make} make
   */
  async function save(format, make) {
    try {
      download(await make(), fileName(title, format.toLowerCase()));
      unfold(false);
    } catch (error) {
      unfold(true);
      setProblem(`Could not save the ${format}. ${/** @type {Error} */ (error).message}`);
    }
  }

  /** @type {Record<string, Make>} */
  const formats = {
    SVG: async () => figureSvg(figure()),
    PNG: async () => figurePng(figure()),
    ...(csv && { CSV: csv }),
  };

  return (
    <div class="save" {...root}>
      <button
        class="icon-button"
        aria-label="Save"
        title="Save"
        aria-expanded={open}
        onClick={toggle}
      >
        <svg viewBox="0 0 16 16" aria-hidden="true">
          <path d="M8 2.5V10M5 7.2l3 3 3-3M2.5 11v2.5h11V11" />
        </svg>
      </button>
      {open && (
        <div class="save-menu">
          {Object.entries(formats).map(([format, make]) => (
            <button key={format} onClick={() => save(format, make)}>
              Save as {format}
            </button>
          ))}
          {problem && (
            <p class="bad" role="alert">
              {problem}
            </p>
          )}
        </div>
      )}
    </div>
  );
}
