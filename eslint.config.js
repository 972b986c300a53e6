import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { files: ["experiments/viewer/*.js", "web/*.js", "web/example/*.js"], languageOptions: { globals: globals.browser } },
  // Parts of the test run in the page.
  { files: ["experiments/tests/*.js", "web/tests/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
