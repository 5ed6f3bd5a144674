// Runs every test file of this folder in one process, so that Chromium starts only once.

import { readdirSync } from "node:fs";

const imports = readdirSync(new URL(".", import.meta.url))
  .filter((name) => name.endsWith(".test.js"))
  .map((name) => `import ${JSON.stringify(new URL(name, import.meta.url))};`);

// As one module, they declare all of their tests, in order, before the first can end the run.
await import(`data:text/javascript,${encodeURIComponent(imports.join("\n"))}`);
