// .ci/run copies this file beside the packages that it installs.
import js from "@eslint/js";

// The type checker knows the browser's globals, and reports undefined names.
export default [js.configs.recommended, { languageOptions: { sourceType: "script" }, rules: { "no-undef": "off" } }];
