// Lint rules for the page and the JavaScript tests. Paths are relative to the repository's root.

import js from "@eslint/js";
import globals from "globals";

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
