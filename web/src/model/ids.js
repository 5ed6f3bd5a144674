// The ids by which links name charts.

import { PATTERN_COUNT } from "./dashes.js";

/** @import { Kind, Tag } from "../api/types.js" */
/** @import { Chart, Layouts, NamedTag } from "./board.js" */

/** Between the tags in the id of a chart that has several. */
const TAG_SEPARATOR = "\n";

/** Between the tag and the part, in the id of a chart of one part. */
const PART_SEPARATOR = "\n\n";

/** @param {Tag} series */
export function chartId({ kind, tag }) {
  return `${kind}:${tag}`;
}

/**
 * @param {Kind} kind
 * @param {string[]} tags
 * @param {string} [part]
 */
export function combinedId(kind, tags, part) {
  const id = chartId({ kind, tag: tags.join(TAG_SEPARATOR) });
  return part === undefined ? id : id + PART_SEPARATOR + part;
}

/**
 * The tags in a chart's id. There are none if it is no such id.
 *
 * @param {Layouts} layouts
 * @param {string} id
 * @param {Map<string, Tag>} known By id, since a tag's own name may hold the separator.
 * @returns {NamedTag[]}
 */
export function parseChartId(layouts, id, known) {
  const kind = Object.keys(layouts).find((name) => id.startsWith(`${name}:`));
  if (!kind) {
    return [];
  }

  const text = id.slice(kind.length + 1);
  if (!layouts[kind].numeric || known.has(id)) {
    return [{ kind, tag: text }];
  }

  const [names, part] = text.split(PART_SEPARATOR);
  const tags = [...new Set(names.split(TAG_SEPARATOR))].slice(0, PATTERN_COUNT);
  return tags.map((tag) => (part === undefined ? { kind, tag } : { kind, tag, part }));
}

/**
 * The ids whose zoom a chart takes: its own, and failing that its tags'.
 *
 * @param {Pick<Chart, "id" | "kind" | "tags">} chart
 */
export function zoomIds({ id, kind, tags }) {
  return [id, ...tags.map((tag) => chartId({ kind, tag }))];
}
