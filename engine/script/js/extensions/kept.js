// A list that the server applies and stores. Each change is made to the whole of it, after the one before.

const { call } = require("./channel.js");

/**
 * @param {string} part As `actors/src/extensions/state.rs` names it.
 * @param {() => Input[]} [initial]
 */
function kept(part, initial = () => []) {
  let last = Promise.resolve();
  const read = async () => (await call("getState", part)) ?? initial();
  return {
    /** @returns {Promise<Input[]>} */
    get: () => last.then(read),
    /** @param {(list: Input[]) => Input[]} change */
    update(change) {
      const done = last.then(async () => void (await call("setState", part, change(await read()))));
      last = done.catch(() => {});
      return done;
    },
  };
}

module.exports = { kept };
