// The APIs that both content scripts and backgrounds have. https://developer.chrome.com/docs/extensions/reference/api/runtime

const host = require("../host");
const { asynchronous, call, extension, lastError } = require("./channel.js");
const { connect, onConnect, onMessage, sendMessage, setRouting } = require("./ports.js");

/** @type {Record<string, string>} What the server has said once, and would say again. */
const known = {};

/** @param {string} name */
const recall = (name) => (known[name] ??= host.callServerNow(name));

/** @type {Record<string, string> | undefined} */
let messages;

/** @param {unknown} path */
const getURL = (path) => `chrome-extension://${extension.id}/${`${path}`.replace(/^\//, "")}`;

/**
 * A background does not hear itself, and no other page of an extension is ever open.
 * @type {import("./ports.js").Route}
 */
const toBackground = async (packet) => (extension.isBackground ? null : call("send", packet));

/**
 * @param {unknown} name
 * @param {unknown} [substitutions]
 */
function getMessage(name, substitutions) {
  messages ??= JSON.parse(recall("messages"));
  const [key, given] = [`${name}`.toLowerCase(), [substitutions ?? []].flat()];
  const text = messages && Object.hasOwn(messages, key) ? messages[key] : "";
  return text.replace(/\$([1-9$])/g, (_, mark) => (mark === "$" ? "$" : `${given[mark - 1] ?? ""}`));
}

/** @returns {Record<string, Input>} */
function commonApis() {
  setRouting(() => toBackground);
  return {
    runtime: {
      id: extension.id,
      get lastError() {
        return lastError();
      },
      getURL,
      getManifest: () => JSON.parse(recall("manifest")),
      onConnect,
      onMessage,
      connect: (/** @type {Input[]} */ ...list) => connect([toBackground], list.at(-1)?.name),
      ...asynchronous({
        // The extension's own id may come first.
        sendMessage: (...list) =>
          sendMessage(
            [toBackground],
            list.length > 1 && (list[0] ?? extension.id) === extension.id ? list[1] : list[0],
          ),
      }),
    },
    extension: { getURL, inIncognitoContext: false },
    i18n: {
      getMessage,
      getUILanguage: () => host.languages()[0] ?? "en-US",
      ...asynchronous({
        getAcceptLanguages: host.languages,
        detectLanguage: () => ({ isReliable: false, languages: [] }),
      }),
    },
    get storage() {
      return require("./storage_areas.js").storage;
    },
  };
}

/**
 * Extensions that are written for Firefox or for both say `browser`.
 * @param {object} apis
 */
const publish = (apis) => Object.assign(globalThis, { chrome: apis, browser: apis });

module.exports = { commonApis, publish };
