// Answers the questions of api/media.js from an exported file.

import { MEDIA_LISTS } from "../api/media.js";
import { decodeBase64 } from "./pieces.js";

/** @import { MediaSource, mediaQuestions } from "../api/media.js" */
/** @import { Loaded, Pieces } from "./api.js" */
/** @import { ReadElement } from "./pieces.js" */
/** @import { StoredMedia } from "./types.js" */

/**
 * Each series' points. Their files are numbered in that order, and `url` becomes an element's id.
 *
 * @param {Pieces} pieces
 * @param {MediaSource} source
 */
async function loadPoints(pieces, source) {
  /** @type {Loaded<StoredMedia>} */
  const found = await pieces.load(source);

  return found.map(({ run, stored }) => {
    let file = stored.first_file ?? 0;
    const points = stored.points.series[0][MEDIA_LISTS[source.kind].key].map((point) =>
      point.url ? { ...point, run, url: `file-${file++}` } : { ...point, run },
    );
    return { run, points };
  });
}

/**
 * @param {Pieces} pieces
 * @param {ReadElement} readElement
 * @returns {typeof mediaQuestions}
 */
export function mediaAnswers(pieces, readElement) {
  return {
    async steps(source) {
      const found = await loadPoints(pieces, source);
      return found.map(({ run, points }) => ({ run, steps: points.map(({ step }) => step) }));
    },

    async media(query) {
      return (await loadPoints(pieces, query))
        .flatMap(({ points }) => points.filter(({ step }) => step === query.step))
        .map((point) => {
          const url = point.url && readElement(point.url);
          return url === ""
            ? { ...point, error: "its file was gone at the export" }
            : { ...point, ...(url && { url }) };
        });
    },

    async clip(url) {
      const [type, base64] = url.slice("data:".length).split(";base64,");
      return new Blob([decodeBase64(base64)], { type });
    },
  };
}
