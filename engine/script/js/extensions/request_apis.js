// `webRequest`, whose listeners run here, and `declarativeNetRequest`, whose rules the server applies.

const host = require("../host");
const {
  ExtensionEvent,
  asynchronous,
  call,
  enumeration,
  events,
  extension,
  handlers,
  within,
} = require("./channel.js");
const { kept } = require("./kept.js");

const ResourceType = enumeration(
  "main_frame sub_frame stylesheet script image font object xmlhttprequest ping csp_report media websocket other",
);

/** @type {Record<string, Input>} */
const webRequest = {
  MAX_HANDLER_BEHAVIOR_CHANGED_CALLS_PER_10_MINUTES: 20,
  ResourceType,
  OnBeforeRequestOptions: enumeration("blocking extraHeaders requestBody"),
  OnBeforeSendHeadersOptions: enumeration("blocking extraHeaders requestHeaders"),
  OnHeadersReceivedOptions: enumeration("blocking extraHeaders responseHeaders"),
  OnSendHeadersOptions: enumeration("extraHeaders requestHeaders"),
  OnCompletedOptions: enumeration("extraHeaders responseHeaders"),
  OnResponseStartedOptions: enumeration("extraHeaders responseHeaders"),
  ...events("onBeforeRequest onBeforeSendHeaders onSendHeaders onHeadersReceived", "webRequest"),
  ...events("onBeforeRedirect onResponseStarted onCompleted onErrorOccurred", "webRequest"),
  ...events("onAuthRequired"),
  ...asynchronous({ handlerBehaviorChanged() {} }),
};

/**
 * @param {Input} filter
 * @param {Input} details
 */
function passes({ urls, types, tabId }, details) {
  return (
    (!types || types.includes(details.type)) &&
    (tabId ?? details.tabId) === details.tabId &&
    (!urls?.length || urls.some((/** @type {string} */ pattern) => host.matchesPattern(pattern, details.url)))
  );
}

/** In milliseconds. It is the `LONGEST_WAIT` of `actors/src/extensions/background.rs`. */
const LONGEST_ANSWER = 4000;

/** Each listener sees the headers as the one before has left them. */
handlers.request = async (name, details) => {
  const outcome = {};
  extension.tab = details.tabId;
  for (const [listener, [filter, extras]] of ExtensionEvent.listenersOf(webRequest[name])) {
    if (!passes(filter ?? {}, details)) continue;
    const result = host.invoke(listener, undefined, JSON.parse(JSON.stringify(details)));
    /** @type {Input} */
    const { cancel, redirectUrl, requestHeaders, responseHeaders } =
      (extras?.includes("blocking") && (result instanceof Promise ? await within(LONGEST_ANSWER, result) : result)) ||
      {};
    if (cancel) return { cancel: true };
    Object.assign(
      outcome,
      redirectUrl && { redirectUrl },
      requestHeaders && { requestHeaders },
      responseHeaders && { responseHeaders },
    );
    Object.assign(details, outcome);
  }
  return outcome;
};

/**
 * The two functions for one kind of rules.
 * @param {"Dynamic" | "Session"} kind
 */
function ruleFunctions(kind) {
  const rules = kept(`${kind.toLowerCase()}Rules`);
  return asynchronous({
    [`get${kind}Rules`]: async (filter) =>
      (await rules.get()).filter(({ id }) => filter?.ruleIds?.includes(id) ?? true),
    [`update${kind}Rules`]({ addRules = [], removeRuleIds = [] }) {
      const removed = new Set(removeRuleIds);
      return rules.update((all) => [...all.filter(({ id }) => !removed.has(id)), ...addRules]);
    },
  });
}

const rulesets = kept("rulesets", () => {
  /** @type {Input[]} */
  const declared = JSON.parse(host.callServerNow("manifest")).declarative_net_request?.rule_resources ?? [];
  return declared.filter(({ enabled }) => enabled).map(({ id }) => id);
});

const declarativeNetRequest = {
  DYNAMIC_RULESET_ID: "_dynamic",
  SESSION_RULESET_ID: "_session",
  GUARANTEED_MINIMUM_STATIC_RULES: 30_000,
  MAX_NUMBER_OF_DYNAMIC_AND_SESSION_RULES: 30_000,
  MAX_NUMBER_OF_DYNAMIC_RULES: 30_000,
  MAX_NUMBER_OF_ENABLED_STATIC_RULESETS: 50,
  MAX_NUMBER_OF_REGEX_RULES: 1000,
  MAX_NUMBER_OF_SESSION_RULES: 30_000,
  DomainType: enumeration("firstParty thirdParty"),
  HeaderOperation: enumeration("append remove set"),
  RequestMethod: enumeration("connect delete get head options other patch post put"),
  ResourceType,
  RuleActionType: enumeration("allow allowAllRequests block modifyHeaders redirect upgradeScheme"),
  ...events("onRuleMatchedDebug"),
  ...ruleFunctions("Dynamic"),
  ...ruleFunctions("Session"),
  ...asynchronous({
    getEnabledRulesets: rulesets.get,
    updateEnabledRulesets: ({ disableRulesetIds = [], enableRulesetIds = [] }) =>
      rulesets.update((ids) => [
        ...new Set([...ids.filter((id) => !disableRulesetIds.includes(id)), ...enableRulesetIds]),
      ]),
    isRegexSupported: async ({ regex }) => ({ isSupported: await call("isRegexSupported", regex) }),
    // Static rules have no limit here.
    getAvailableStaticRuleCount: () => 330_000,
    setExtensionActionOptions() {},
  }),
};

module.exports = { apis: { declarativeNetRequest, webRequest } };
