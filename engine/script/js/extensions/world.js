// What a content script has: its window, and a few of the extension APIs.

const { answer, identify } = require("./channel.js");
const { inward, showWindow } = require("./membrane.js");
const { commonApis, publish } = require("./runtime.js");

/**
 * @param {typeof import("./stage.js")} stage
 * @param {string} id
 */
function setUp(stage, id) {
  showWindow(stage);
  identify(id, false);
  publish(commonApis());
}

/**
 * Answers for code that a background has had run.
 * @param {number} ticket
 * @param {unknown} result
 * @param {boolean} isWindows Whether that is a value of the page's own world.
 */
async function giveResult(ticket, result, isWindows) {
  try {
    answer(ticket, { result: await (isWindows ? inward(result) : result) });
  } catch {
    answer(ticket, {});
  }
}

module.exports = { giveResult, setUp };
