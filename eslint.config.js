import js from "@eslint/js";

export default [js.configs.recommended, { rules: { "no-undef": "off" } }]; // TypeScript checks names.
