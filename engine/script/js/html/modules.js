// What the loader gives to modules. https://html.spec.whatwg.org/#integration-with-the-javascript-module-system

const host = require("../host");

/**
 * The `import.meta.resolve` of the module at `base`.
 * @param {string} base
 */
function resolver(base) {
  return { resolve: (/** @type {Input} */ specifier) => host.resolveSpecifier(`${specifier}`, base) }.resolve;
}

/**
 * What a CSS module exports.
 * @param {string} css
 */
function styleSheet(css) {
  const sheet = new (host.global("CSSStyleSheet"))();
  sheet.replaceSync(css);
  return sheet;
}

module.exports = { resolver, styleSheet };
