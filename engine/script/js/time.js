// Date, on the page's clock, which is wound forward while nothing else can happen.

const host = require("./host");

const now = () => Math.floor(host.timeOrigin() + host.now());

/** @param {Input[]} list */
function PageDate(...list) {
  return new.target
    ? Reflect.construct(Date, list.length > 0 ? list : [now()], new.target)
    : new Date(now()).toString();
}

Object.defineProperties(PageDate, {
  ...Object.getOwnPropertyDescriptors(Date),
  now: { value: now, writable: true, configurable: true },
});
Object.defineProperty(Date.prototype, "constructor", { value: PageDate });

module.exports = { Date: PageDate };
