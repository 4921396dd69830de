import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-eval": "error", "no-implied-eval": "error", "prefer-const": "error" } },
  { files: ["console.js"], languageOptions: { globals: globals.browser } },
  { files: ["provider.js"], languageOptions: { globals: globals.node } },
];
