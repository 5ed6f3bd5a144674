// Makes the template that `tailboard export` fills: the page with everything inline.
//
// The page's script and styles are in the binary already, so the template only names them. The
// Markdown parser is left out of a file that holds no text.

import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";

/** What would end an inline element early, or change how HTML reads the rest of it. */
const BREAKS_OUT = /<!--|<\/script|<\/style|\r/i;

const include = (name) => `<!--include ${name}-->`;

/** How a Content-Security-Policy allows one inline script or style. */
function allow(text) {
  if (BREAKS_OUT.test(text)) {
    throw new Error(`cannot inline a bundle that holds ${BREAKS_OUT.exec(text)}`);
  }
  return `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
}

/** `outdir` has the built page, and `script` is the bundle that answers in place of a server. */
export async function snapshotTemplate(outdir, script) {
  const read = (name) => readFile(join(outdir, name), "utf8");
  const names = ["app.js", "markdown.js", "app.css", "icon.svg"];
  const [app, markdown, styles, icon] = await Promise.all(names.map(read));

  const policy = [
    "default-src 'none'",
    `script-src ${allow(script)} ${allow(markdown)} ${allow(app)}`,
    `style-src ${allow(styles)}`,
    "img-src data: blob:",
    "media-src blob:",
    "base-uri 'none'",
    "form-action 'none'",
  ];

  // The data is in the head, since the page replaces what is in the body. Modules wait for both.
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>tailboard snapshot</title>
<link rel="icon" href="data:image/svg+xml,${encodeURIComponent(icon)}">
<style>${include("app.css")}</style>
${include("data")}
<script type="module">${script}</script>
<script type="module">${include("markdown.js")}</script>
<script type="module">${include("app.js")}</script>
</head>
<body><noscript>This page needs JavaScript.</noscript></body>
</html>
`;
}
