// Parses logged Markdown into a tree of plain elements. This is a bundle of its own, which the
// page loads when it first shows text.
//
// No HTML is ever made from the text. Logged tags, links and images are not even recognised, so
// they stay as they were typed.

import MarkdownIt from "markdown-it";

/** @import { Token } from "markdown-it" */

/**
 * @typedef {object} Branch
 * @property {string} tag
 * @property {Record<string, string | number>} attributes
 * @property {(Branch | string)[]} children
 */

/** Logs rely on their line breaks, which Markdown would join. */
const parser = new MarkdownIt({ html: false, breaks: true });
parser.disable(["link", "image", "autolink", "reference"]);

/** Far deeper than this, the parser drops text, and drawing the tree overflows the stack. */
const MAX_DEPTH = 50;

/** @type {(tag: string, children?: Branch["children"]) => Branch} */
const branch = (tag, children = []) => ({ tag, attributes: {}, children });

/**
 * A logged heading is no heading of the page, so it only looks like one.
 *
 * @param {Token} token
 * @returns {Branch}
 */
function opened(token) {
  if (token.type === "heading_open") {
    return { ...branch("p"), attributes: { class: `heading ${token.tag}` } };
  }

  const start = token.attrGet("start");
  const align = /^text-align:(\w+)$/.exec(String(token.attrGet("style")))?.[1];
  const attributes = { ...(start !== null && { start }), ...(align && { class: align }) };
  return { ...branch(token.tag), attributes };
}

/**
 * @param {Token} token
 * @returns {Branch["children"]}
 */
function leaves(token) {
  switch (token.type) {
    case "inline":
      return toTree(token.children ?? []);
    case "code_inline":
      return [branch("code", [token.content])];
    case "code_block":
    case "fence":
      return [branch("pre", [token.content])];
    case "softbreak":
    case "hardbreak":
    case "hr":
      return [branch(token.tag)];
    default:
      return [token.content];
  }
}

/** @param {Token[]} tokens */
function toTree(tokens) {
  const root = branch("");
  const open = [root];

  for (const token of tokens.filter(({ hidden }) => !hidden)) {
    const { children } = open[open.length - 1];
    if (token.nesting > 0) {
      const child = opened(token);
      children.push(child);
      open.push(child);
    } else if (token.nesting < 0) {
      open.pop();
    } else {
      leaves(token).forEach((leaf) => children.push(leaf));
    }
  }
  return root.children;
}

/**
 * @param {Token} token
 * @returns {boolean}
 */
function isTooDeep({ level, children }) {
  return level > MAX_DEPTH || Boolean(children?.some(isTooDeep));
}

/** @param {string} text */
function isJson(text) {
  try {
    return /^\s*[{[]/.test(text) && Boolean(JSON.parse(text));
  } catch {
    return false;
  }
}

/**
 * Settings are often logged as JSON, whose indents and underscores are no Markdown.
 *
 * @param {string} text
 * @returns {Branch["children"]}
 */
export function parseMarkdown(text) {
  const tokens = isJson(text) ? null : parser.parse(text, {});
  return !tokens || tokens.some(isTooDeep) ? [branch("pre", [text])] : toTree(tokens);
}
