// `RegExp.$1` and its kin. https://github.com/tc39/proposal-regexp-legacy-features
//
// Remembering every match has a price, so this file is loaded only for a page whose source names one of them.

const host = require("../host");

const { exec } = RegExp.prototype;
const { slice } = Array.prototype;

let input = "";
let index = 0;
/** @type {(string | undefined)[]} */
let groups = [""];

const methods = {
  /**
   * Every other way to match goes through this method.
   * @this {RegExp}
   * @param {string} text
   */
  exec(text) {
    const match = exec.call(this, text);
    // The library's own matches would come between a page's match and its look at the result.
    if (match && host.isCalledByPage()) {
      ({ index, input } = match);
      groups = slice.call(match);
    }
    return match;
  },
};

/** @type {[names: string[], get: () => string | undefined][]} */
const STATICS = [
  [["input", "$_"], () => input],
  [["lastMatch", "$&"], () => groups[0]],
  [["lastParen", "$+"], () => (groups.length > 1 ? groups.at(-1) : "")],
  [["leftContext", "$`"], () => input.slice(0, index)],
  [["rightContext", "$'"], () => input.slice(index + `${groups[0]}`.length)],
];
for (let number = 1; number <= 9; number++) STATICS.push([[`$${number}`], () => groups[number]]);

for (const [names, get] of STATICS) {
  for (const name of names)
    Reflect.defineProperty(RegExp, name, { configurable: true, get: () => get() ?? "", set() {} });
}
Reflect.defineProperty(RegExp.prototype, "exec", { value: methods.exec });
