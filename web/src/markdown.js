// The entry of markdown.js. It leaves the parser where charts/media/markdown.js looks for it.

import { parseMarkdown } from "./model/markdown.js";

Object.assign(window, { parseMarkdown });
