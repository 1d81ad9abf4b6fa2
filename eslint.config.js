import css from "@eslint/css";
import js from "@eslint/js";
import html from "@html-eslint/eslint-plugin";
import globals from "globals";

export default [
  { ignores: ["build/"] },
  {
    files: ["**/*.{js,cjs}"],
    rules: {
      ...js.configs.recommended.rules,
      eqeqeq: "error",
      "max-len": ["error", 100],
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
    },
  },
  { files: ["**/*.{js,cjs}"], ignores: ["src/web/**"], languageOptions: { globals: globals.node } },
  {
    files: ["src/web/**/*.js", "test/{e2e,panels}/**/*.js"],
    languageOptions: { globals: globals.browser },
  },
  {
    files: ["**/*.css"],
    language: "css/css",
    plugins: { css },
    rules: {
      ...css.configs.recommended.rules,
      "css/no-invalid-properties": ["error", { allowUnknownVariables: true }],
      "css/use-baseline": ["error", { available: "newly" }],
    },
  },
  {
    ...html.configs["flat/recommended"],
    files: ["**/*.html"],
    rules: { ...html.configs["flat/recommended"].rules, "@html-eslint/indent": ["error", 2] },
  },
];
