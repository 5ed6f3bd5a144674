// The tree that logged Markdown becomes.

import assert from "node:assert/strict";
import { test } from "node:test";
import { parseMarkdown } from "../../web/src/model/markdown.js";

/** Such as "p(a strong(b))". */
function spell(node) {
  if (typeof node === "string") {
    return node;
  }
  const attributes = Object.values(node.attributes).map((value) => `[${value}]`);
  return `${node.tag}${attributes.join("")}(${node.children.map(spell).join("")})`;
}

const spelled = (text) => parseMarkdown(text).map(spell).join(" ");

test("Markdown becomes elements, and keeps a log's line breaks", () => {
  assert.equal(spelled("# A\n*b* `c`\nd &lt;"), "p[heading h1](A) p(em(b) code(c)br()d <)");
  assert.equal(spelled("3. a\n4. b\n\n---\n```js\n*c*\n```"), "ol[3](li(a)li(b)) hr() pre(*c*\n)");
  assert.equal(
    spelled("|a|b|\n|-|-:|\n|lr_max|1|"),
    "table(thead(tr(th(a)th[right](b)))tbody(tr(td(lr_max)td[right](1))))",
  );
});

test("markup, links and images stay as they were typed", () => {
  for (const text of [
    "<script>alert(1)</script>",
    "<img src=x onerror=alert(1)> <!-- note -->",
    "[a](javascript:alert(1)) ![b](//example.invalid/b.png) <http://example.invalid>",
    "[a]: http://example.invalid",
  ]) {
    assert.equal(spelled(text), `p(${text})`);
  }
});

test("JSON is not taken for Markdown", () => {
  const json = '{\n  "__a__": "*b*"\n}';
  assert.equal(spelled(json), `pre(${json})`);
  assert.equal(spelled("[1] *b*"), "p([1] em(b))");
});

test("what is nested too deeply is shown as it was typed", () => {
  const stars = "*".repeat(4000);
  for (const text of [`${stars}x${stars}`, `${">".repeat(200)} x`, `${"- ".repeat(200)}x`]) {
    assert.equal(spelled(text), `pre(${text})`);
  }
});
