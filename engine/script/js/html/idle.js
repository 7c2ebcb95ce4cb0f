// https://w3c.github.io/requestidlecallback/

const host = require("../host");

/** The longest idle period that the standard allows, in milliseconds. */
const PERIOD = 50;

/** @param {Function} callback */
function requestIdleCallback(callback) {
  if (typeof callback !== "function") throw new TypeError("The callback is not a function.");
  return host.later(() => {
    const end = host.now() + PERIOD;
    callback({ didTimeout: false, timeRemaining: () => Math.max(0, end - host.now()) });
  }, 1);
}

module.exports = { cancelIdleCallback: (id = 0) => host.cancelLater(id), requestIdleCallback };
