import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/target/", "conformance/trace/tests/runners/"] },
  js.configs.recommended,
  { files: ["**/*.mjs"], languageOptions: { globals: globals.node } },
  { files: ["conformance/report/**"], languageOptions: { globals: globals.browser } },
];
