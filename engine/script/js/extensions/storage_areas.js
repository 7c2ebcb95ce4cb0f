// https://developer.chrome.com/docs/extensions/reference/api/storage

const { ExtensionEvent, asynchronous, call, enumeration, fire, handlers, tell } = require("./channel.js");

/** All five events are one to the server, which is never told that they have fallen silent. */
class ChangeEvent extends ExtensionEvent {
  /** @param {Function} listener */
  addListener(listener) {
    super.addListener(listener);
    tell("listen", "storage.onChanged", true);
  }
}

/** @param {Input} keys A key, a list of them, or an object of defaults. */
const listOf = (keys) =>
  keys == null ? null : typeof keys === "string" || Array.isArray(keys) ? [keys].flat() : Object.keys(keys);

/** @param {Input} keys */
const defaultsOf = (keys) => (typeof keys === "object" && !Array.isArray(keys) ? keys : null);

/**
 * @param {string} area
 * @param {object} [limits]
 */
function openArea(area, limits) {
  const get = (/** @type {Input} */ keys) => call("getItems", area, listOf(keys));
  const change = async (/** @type {object} */ set, /** @type {unknown} */ removed) =>
    void (await call("changeItems", area, set, removed));
  return {
    QUOTA_BYTES: 10 << 20,
    ...limits,
    onChanged: new ChangeEvent(),
    ...asynchronous({
      get: async (keys) => ({ ...defaultsOf(keys), ...(await get(keys)) }),
      getKeys: async () => Object.keys(await get(null)),
      getBytesInUse: async (keys) =>
        Object.entries(await get(keys)).reduce(
          (sum, [key, value]) => sum + key.length + JSON.stringify(value).length,
          0,
        ),
      set: (items) => change(items, []),
      remove: (keys) => change({}, listOf(keys) ?? []),
      clear: () => change({}, null),
      setAccessLevel: ({ accessLevel }) =>
        area === "session" ? call("shareSession", accessLevel !== "TRUSTED_CONTEXTS") : undefined,
    }),
  };
}

/** @type {Record<string, Input>} */
const storage = {
  AccessLevel: enumeration("TRUSTED_AND_UNTRUSTED_CONTEXTS TRUSTED_CONTEXTS"),
  onChanged: new ChangeEvent(),
  local: openArea("local"),
  session: openArea("session"),
  // There is no account to keep it in step with. Extensions cut their data to these sizes.
  sync: openArea("sync", {
    QUOTA_BYTES: 102400,
    QUOTA_BYTES_PER_ITEM: 8192,
    MAX_ITEMS: 512,
    MAX_WRITE_OPERATIONS_PER_HOUR: 1800,
    MAX_WRITE_OPERATIONS_PER_MINUTE: 120,
  }),
  // No administrator has set a policy.
  managed: { onChanged: new ExtensionEvent(), ...asynchronous({ get: (keys) => ({ ...defaultsOf(keys) }) }) },
};

handlers.storageChanged = (changes, area) => {
  fire(storage[area].onChanged, changes);
  fire(storage.onChanged, changes, area);
};

module.exports = { storage };
