// Saves a chart's points as CSV, or its drawing as PNG.

import { useState } from "preact/hooks";
import { toPicture } from "../../charts/plot/picture.js";
import { usePalette } from "../../hooks/palette.js";
import { useServices } from "../../hooks/services.js";
import { fileName } from "../../model/files.js";
import { runLabel } from "../../model/names.js";

/** @import { RefObject } from "preact" */
/** @import { SaveCsv } from "../../charts/types.js" */
/** @import { Chart } from "../../model/board.js" */

/** Long enough for a browser to have begun the download. */
const KEEP_BLOB_MS = 60_000;

/**
 * @param {string | Blob} content A URL, or the bytes.
 * @param {string} name
 */
function download(content, name) {
  const link = document.createElement("a");
  link.download = name;
  link.href = typeof content === "string" ? content : URL.createObjectURL(content);
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), KEEP_BLOB_MS);
}

/** @param {{chart: Chart, toCsv: SaveCsv, body: RefObject<HTMLElement>}} props */
export function SaveButtons({ chart, toCsv, body }) {
  const { tag, runs } = chart;
  const { api, feed, view } = useServices();
  const palette = usePalette();
  const [failed, setFailed] = useState("");

  const csv = () => toCsv(api, chart, view.get());

  async function png() {
    const canvas = body.current?.querySelector("canvas");
    const notes = [...(body.current?.querySelectorAll(".plot-note span") ?? [])];
    const logdirs = feed.get().status?.logdirs ?? [];
    const captions = {
      title: tag,
      notes: notes.map((note) => note.textContent ?? ""),
      legend: runs.map(({ name, slot }) => ({ label: runLabel(name, logdirs), slot })),
    };
    return canvas && toPicture(canvas, captions, palette);
  }

  return Object.entries({ csv, png }).map(([extension, make]) => {
    const format = extension.toUpperCase();

    async function save() {
      const content = await make().catch(() => null);
      setFailed(content ? "" : extension);
      if (content) {
        download(content, fileName(tag, extension));
      }
    }

    return (
      <button key={format} class="icon-button" aria-label={`Save as ${format}`} onClick={save}>
        {failed === extension ? <span class="bad">{format} failed</span> : format}
      </button>
    );
  });
}
