// `tabs`, `scripting` and `webNavigation`. Tabs are the agent's, so an extension cannot open, close or send them anywhere.

const host = require("../host");
const { asynchronous, call, enumeration, events, extension, handlers, quiet, within } = require("./channel.js");
const { kept } = require("./kept.js");
const { connect, sendMessage, setRouting } = require("./ports.js");

/** In milliseconds: the longest that a page is kept waiting for a response, and the furthest timer that may give one. */
const [LONGEST_RESPONSE, FURTHEST_TIMER] = [10_000, 3000];

/** @type {Map<number, PromiseWithResolvers<unknown> & { tab: number }>} */
const waiting = new Map();
let lastNumber = 0;

/**
 * Its answer comes as an event, and so before whatever the frame sends next.
 * @param {string} name
 * @param {number} tab
 * @param {number} frame
 * @param {object} payload
 * @returns {Promise<Input>}
 */
function askFrame(name, tab, frame, payload) {
  const [number, asked] = [++lastNumber, { ...Promise.withResolvers(), tab }];
  waiting.set(number, asked);
  call(name, number, tab, frame, payload).catch((error) => waiting.delete(number) && asked.reject(error));
  return asked.promise;
}

handlers.answered = (number, answer) => {
  waiting.get(number)?.resolve(answer);
  waiting.delete(number);
};

/** @type {(tab: number, frame: number) => import("./ports.js").Route} */
const routeTo = (tab, frame) => (packet) => askFrame("send", tab, frame, packet).catch(() => null);

/**
 * Waits for the background's timers and requests, and for what it has asked of the sender's tab.
 * @param {Input} sender
 */
async function whenIdle(sender) {
  const end = Date.now() + LONGEST_RESPONSE;
  while (Date.now() < end) {
    await quiet(end - Date.now(), FURTHEST_TIMER, LONGEST_RESPONSE);
    const asked = [...waiting.values()].filter(({ tab }) => tab === sender.tab.id);
    if (!asked.length) return;
    await within(end - Date.now(), Promise.allSettled(asked.map(({ promise }) => promise)));
  }
}

setRouting((sender) => routeTo(sender.tab.id, sender.frameId), whenIdle);

/** @type {(tab: number) => Promise<Input[] | null>} */
const framesOf = (tab) => call("frames", tab);

/**
 * @param {number} tab
 * @param {Input} choice
 * @returns {Promise<number[]>}
 */
const chosenFrames = async (tab, { allFrames, frameId, frameIds }) =>
  allFrames ? ((await framesOf(tab)) ?? []).map((frame) => frame.frameId) : (frameIds ?? [frameId ?? 0]);

/** @type {(filter: Input) => Promise<Input[]>} */
async function query({ url, status, active, ...rest }) {
  const hasAddress = (/** @type {Input} */ tab) =>
    [url].flat().some((pattern) => host.matchesPattern(pattern, tab.url));
  const isRefused = rest.pinned || rest.discarded || active === false;
  const [heard, all] = [extension.tab, isRefused ? [] : await call("tabs")];
  // Sessions share no window, so the active tab is the one whose event is being handled, or else the newest.
  const tabs = active && all.length ? [all.find((/** @type {Input} */ tab) => tab.id === heard) ?? all.at(-1)] : all;
  return tabs.filter((/** @type {Input} */ tab) => (!url || hasAddress(tab)) && (!status || tab.status === status));
}

/**
 * @param {string} name
 * @param {number} tab
 * @param {object} choice
 * @param {object} payload
 */
async function inject(name, tab, choice, payload) {
  const inOne = async (/** @type {number} */ frameId) => {
    if (name !== "execute") return call(name, tab, frameId, payload);
    return { frameId, result: (await askFrame(name, tab, frameId, payload))?.result ?? null };
  };
  return Promise.all((await chosenFrames(tab, choice)).map(inOne));
}

/**
 * The functions of version 2, whose first argument may be left out.
 * @param {string} name
 */
const injector =
  (name) =>
  async (/** @type {Input[]} */ ...list) => {
    const [details, tab] = [
      list.at(-1),
      typeof list[0] === "number" ? list[0] : (await query({ active: true }))[0]?.id,
    ];
    const payload = { text: details.code, files: details.file && [details.file], runAt: details.runAt };
    const results = await inject(name, tab ?? -1, details, payload);
    return name === "execute" ? results.map(({ result }) => result) : undefined;
  };

/** @param {string} name */
const styler =
  (name) =>
  async (/** @type {Input} */ { target, css, files }) =>
    void (await inject(name, target.tabId, target, { text: css, files }));

const nothing = () => {};

const tabs = {
  TAB_ID_NONE: -1,
  TabStatus: enumeration("complete loading unloaded"),
  ...events("onCreated onRemoved onUpdated", "tabs"),
  ...events("onActivated onAttached onDetached onHighlighted onMoved onReplaced onZoomChange"),
  connect: (/** @type {number} */ tab, /** @type {Input} */ info) =>
    connect([routeTo(tab, info?.frameId ?? 0)], info?.name),
  ...asynchronous({
    get: (tab) => call("tab", tab),
    query,
    async sendMessage(tab, message, options) {
      const frames = await chosenFrames(tab, { allFrames: options?.frameId === undefined, ...options });
      const routes = frames.map((frame) => routeTo(tab, frame));
      return sendMessage(routes, message);
    },
    executeScript: injector("execute"),
    insertCSS: injector("insertCss"),
    removeCSS: injector("removeCss"),
    create: ({ url }) => ({ id: -1, index: 0, windowId: 1, url }),
    update: (tab) => (typeof tab === "number" ? call("tab", tab) : undefined),
    getCurrent: nothing,
    move: nothing,
    reload: nothing,
    remove: nothing,
  }),
};

const scripts = kept("scripts");

/** @type {(filter?: Input) => (script: Input) => boolean} */
const isNamedBy = (filter) => (script) => !filter?.ids || filter.ids.includes(script.id);

const scripting = {
  ExecutionWorld: enumeration("ISOLATED MAIN"),
  ...asynchronous({
    executeScript({ target, func, args = [], files, world, injectImmediately }) {
      const text = func && `(${func})(...${JSON.stringify(args)})`;
      const runAt = injectImmediately ? "document_start" : "document_idle";
      return inject("execute", target.tabId, target, { text, files, world, runAt });
    },
    insertCSS: styler("insertCss"),
    removeCSS: styler("removeCss"),
    getRegisteredContentScripts: async (filter) => (await scripts.get()).filter(isNamedBy(filter)),
    registerContentScripts: (added) =>
      scripts.update((all) => {
        const taken = added.find((/** @type {Input} */ script) => all.some(({ id }) => id === script.id));
        if (taken) throw new Error(`Duplicate script ID '${taken.id}'`);
        return [...all, ...added];
      }),
    updateContentScripts: (changed) =>
      scripts.update((all) =>
        all.map((script) => ({ ...script, ...changed.find((/** @type {Input} */ it) => it.id === script.id) })),
      ),
    unregisterContentScripts: (filter) => scripts.update((all) => all.filter((script) => !isNamedBy(filter)(script))),
  }),
};

const webNavigation = {
  ...events("onBeforeNavigate onCommitted onCompleted onDOMContentLoaded onHistoryStateUpdated", "webNavigation"),
  ...events("onCreatedNavigationTarget onErrorOccurred onReferenceFragmentUpdated onTabReplaced"),
  ...asynchronous({
    getAllFrames: ({ tabId }) => framesOf(tabId),
    getFrame: async ({ tabId, frameId }) => (await framesOf(tabId))?.find((frame) => frame.frameId === frameId) ?? null,
  }),
};

module.exports = { apis: { scripting, tabs, webNavigation } };
