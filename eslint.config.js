import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target/"] },
  js.configs.recommended,
  { files: ["**/*.{js,jsx}"], rules: { eqeqeq: ["error", "smart"], "no-var": "error", "prefer-const": "error" } },
  {
    files: ["examples/**/*.js", "loadtests/**/*.{js,jsx}", "tests/{apps,engine,extensions}/**/*.{js,jsx}"],
    languageOptions: { globals: globals.browser, parserOptions: { ecmaFeatures: { jsx: true } } },
  },
  // Each is evaluated in a page as it stands.
  { files: ["actors/js/*.js"], languageOptions: { sourceType: "script", globals: globals.browser } },
  { files: ["grafana/*.js", "tests/clients/**/*.js"], languageOptions: { globals: globals.node } },
  // The engine's own scripts. Which names exist there is checked by tsc, from the declarations beside them.
  { files: ["engine/script/**/*.js"], rules: { "no-undef": "off" } },
];
