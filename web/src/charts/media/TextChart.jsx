// Logged text, as Markdown or raw, and the switch between those.

import { h } from "preact";
import { useMemo } from "preact/hooks";
import { useView } from "../../hooks/services.js";
import { Segments } from "../../widgets/Controls.jsx";
import { useMarkdown } from "./markdown.js";
import { MediaChart } from "./MediaChart.jsx";

/** @import { ComponentChild } from "preact" */
/** @import { MediaPoint } from "../../api/types.js" */
/** @import { Branch } from "../../model/markdown.js" */
/** @import { ChartProps } from "../types.js" */
/** @import { Parser } from "./markdown.js" */
/** @import { ItemProps } from "./MediaChart.jsx" */

/** Formatting a longer text would stall the page. */
const MAX_FORMATTED_LENGTH = 300_000;

/**
 * @param {Branch | string} node
 * @returns {ComponentChild}
 */
function toElement(node) {
  return typeof node === "string"
    ? node
    : h(node.tag, node.attributes, node.children.map(toElement));
}

/**
 * A tensor's strings are the cells of a table, whose columns are its last axis if it has several.
 *
 * @param {MediaPoint} point
 * @param {Parser} parse
 */
function format({ text = "", strings, shape = [] }, parse) {
  if (!strings) {
    return parse(text).map(toElement);
  }

  const width = shape.length > 1 ? Math.max(shape[shape.length - 1], 1) : 1;
  const cells = strings.map((cell) => <td>{parse(cell).map(toElement)}</td>);
  const rows = Array.from({ length: Math.ceil(cells.length / width) }, (_, row) => (
    <tr>{cells.slice(row * width, (row + 1) * width)}</tr>
  ));
  return (
    <table>
      <tbody>{rows}</tbody>
    </table>
  );
}

/** @param {ItemProps} props */
function Text({ point }) {
  const [view] = useView();
  const { text = "" } = point;
  const isTooLong = view.text === "markdown" && text.length > MAX_FORMATTED_LENGTH;
  const { parse, error } = useMarkdown(view.text === "markdown" && !isTooLong);
  const formatted = useMemo(
    () => parse && format(point, parse),
    [text, String(point.shape), parse],
  );

  if (formatted) {
    return <div class="media-text markdown">{formatted}</div>;
  }
  return (
    <div class="media-text">
      {(error || isTooLong) && <p class="muted">{error?.message ?? "Too long to format."}</p>}
      <pre>{text}</pre>
    </div>
  );
}

/** @param {ChartProps} props */
export function TextChart(props) {
  return <MediaChart {...props} Item={Text} />;
}

export function TextControls() {
  const [view, updateView] = useView();
  return (
    <Segments
      label="Show text as"
      value={view.text}
      options={{ markdown: "Markdown", raw: "Raw" }}
      onChange={(text) => updateView({ text })}
    />
  );
}
