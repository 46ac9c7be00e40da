// Run from the project's root, to which these paths are relative.

import js from "@eslint/js";
import globals from "globals";

const markup = ["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
  property,
  message: "Text from a record must stay text: build nodes with dom.js.",
}));

export default [
  js.configs.recommended,
  { rules: { eqeqeq: "error", "prefer-const": "error", "no-eval": "error" } },
  {
    files: ["src/protocol/web/page/*.js"],
    languageOptions: { globals: globals.browser },
    rules: { "no-restricted-properties": ["error", ...markup] },
  },
  { files: ["tests/web/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
