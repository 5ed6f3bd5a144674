// Lint rules for the page and the JavaScript tests. Paths are relative to the repository's root.

import js from "@eslint/js";
import globals from "globals";

/** The folders of web/src. Each may import only those before it. */
const PAGE_FOLDERS = ["api", "model", "state", "hooks", "widgets", "charts", "ui"];

/** Keeps a folder of web/src from every other but those `allowed`. */
function importsOnly(folder, allowed) {
  const barred = [...PAGE_FOLDERS, "snapshot"]
    .filter((other) => other !== folder && !allowed.includes(other))
    .map((other) => `../${other}/`);
  const message = `${folder}/ may import only: ${allowed.join(", ") || "its own files"}.`;

  return {
    files: [`web/src/${folder}/**/*.{js,jsx}`],
    rules: {
      "no-restricted-imports": [
        "error",
        { patterns: barred.map((path) => ({ regex: path.replaceAll(".", "\\."), message })) },
      ],
      // JSDoc imports types in comments, which the rule above does not read.
      "no-warning-comments": ["error", { terms: barred, location: "anywhere" }],
    },
  };
}

export default [
  js.configs.recommended,
  {
    rules: {
      curly: ["error", "all"],
      eqeqeq: "error",
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
    },
  },
  {
    files: ["web/src/**/*.{js,jsx}"],
    languageOptions: { globals: globals.browser, parserOptions: { ecmaFeatures: { jsx: true } } },
    // The compiler finds unused names here; unlike this rule, it sees their uses in JSX.
    rules: { "no-unused-vars": "off", "no-eval": "error" },
  },
  ...PAGE_FOLDERS.map((folder, i) => importsOnly(folder, PAGE_FOLDERS.slice(0, i))),
  // A bundle of its own, which only exported pages carry.
  importsOnly("snapshot", ["api", "model"]),
  {
    files: ["web/*.js", "tests/**/*.js"],
    languageOptions: { globals: globals.node },
  },
  {
    // These pass functions to the browser to run.
    files: ["tests/browser/**/*.js", "tests/bench/page*.js"],
    languageOptions: { globals: globals.browser },
  },
];
