// Loads the Markdown parser when text is first shown. An exported file with text holds it already.

import { useQuery } from "../../hooks/query.js";

/** @typedef {typeof import("../../model/markdown.js").parseMarkdown} Parser */

const page = /** @type {{parseMarkdown?: Parser}} */ (window);

/** @type {Promise<unknown> | null} */
let loading = null;

function load() {
  return (loading ??= new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src: "markdown.js" });
    script.onload = resolve;
    script.onerror = () => {
      loading = null;
      script.remove();
      reject(new Error("Could not load the Markdown reader, so this is the raw text."));
    };
    document.head.append(script);
  }));
}

/** @param {boolean} isWanted */
export function useMarkdown(isWanted) {
  const { error } = useQuery(async () => isWanted && !page.parseMarkdown && load(), isWanted, null);
  return isWanted ? { parse: page.parseMarkdown, error } : {};
}
