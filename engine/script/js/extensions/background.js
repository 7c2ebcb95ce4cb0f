// What an extension's own code has, and the steps of its start.

const host = require("../host");
const {
  ExtensionEvent,
  asynchronous,
  call,
  enumeration,
  events,
  extension,
  fire,
  handlers,
  identify,
  quiet,
  tell,
} = require("./channel.js");
const { commonApis, publish } = require("./runtime.js");

/** In milliseconds: the longest that each step of the start, and what a page has set off, count as under way. */
const [LONGEST_START, LONGEST_REACTION] = [30_000, 1000];

/**
 * For the page that a service worker is started from.
 * @param {string} url
 * @param {boolean} isModule
 */
function startServiceWorker(url, isModule) {
  const { Worker } = require("../html/worker.js");
  new Worker(url, { type: isModule ? "module" : "classic" });
}

/**
 * @param {string} id
 * @param {boolean} isWorker
 */
function setUp(id, isWorker) {
  identify(id, true);
  const apis = commonApis();
  Object.assign(apis, require("./inert.js").apis, require("./tab_apis.js").apis, require("./request_apis.js").apis);
  Object.assign(apis, { alarms: require("./alarms.js").alarms });
  Object.assign(apis.runtime, require("./inert.js").runtime, events("onInstalled onStartup"), {
    OnInstalledReason: enumeration("chrome_update install shared_module_update update"),
    reload: () => tell("reload"),
    ...asynchronous({ getBackgroundPage: () => globalThis }),
  });
  Object.assign(apis.extension, require("./inert.js").extension, { getBackgroundPage: () => globalThis });
  publish(apis);
  if (isWorker) {
    const nothing = async () => {};
    const clients = { claim: nothing, matchAll: async () => [] };
    Object.assign(globalThis, { clients, registration: { scope: apis.runtime.getURL("") }, skipWaiting: nothing });
    class ServiceWorkerGlobalScope {
      static [Symbol.hasInstance] = (/** @type {unknown} */ value) => value === globalThis;
    }
    Object.assign(globalThis, { ServiceWorkerGlobalScope });
  }

  handlers.settle = () => quiet(LONGEST_REACTION);
  handlers.fire = (name, list) => {
    const [api, event] = name.split(".");
    extension.tab = (name === "tabs.onUpdated" ? list[0] : list[0]?.tabId) ?? extension.tab;
    const { passes } = require("./url_filters.js");
    for (const [listener, [filter]] of ExtensionEvent.listenersOf(apis[api][event])) {
      if (api !== "webNavigation" || passes(filter?.url, list[0].url)) host.invoke(listener, undefined, ...list);
    }
  };
  start(apis.runtime, isWorker);
}

/**
 * @param {Record<string, Input>} runtime
 * @param {boolean} isWorker
 */
async function start(runtime, isWorker) {
  await quiet(LONGEST_START);
  await require("./alarms.js").restoreAlarms();
  const installation = await call("installation");
  if (installation && isWorker) {
    const { Event, dispatch } = require("../dom/event_target.js");
    for (const type of ["install", "activate"])
      dispatch(globalThis, Object.assign(new Event(type), { waitUntil() {} }));
  }
  if (installation) fire(runtime.onInstalled, installation);
  else fire(runtime.onStartup);
  await quiet(LONGEST_START);
  tell("started");
}

module.exports = { setUp, startServiceWorker };
