// The APIs for toolbars, menus, notices, windows and settings. There is nobody to see those, so they exist and do nothing.

const host = require("../host");
const { asynchronous, enumeration, events } = require("./channel.js");

/**
 * Functions with these names, which all give the same.
 * @param {string} names
 * @param {() => unknown} [give]
 */
const idle = (names, give = () => {}) =>
  asynchronous(Object.fromEntries(names.split(/\s+/).map((name) => [name, give])));

const action = {
  ...idle(`disable enable hide openPopup setBadgeBackgroundColor setBadgeText setBadgeTextColor setIcon setPopup setTitle
    show`),
  ...idle("getBadgeText getPopup getTitle", () => ""),
  ...idle("getBadgeBackgroundColor getBadgeTextColor", () => [0, 0, 0, 0]),
  ...idle("getUserSettings", () => ({ isOnToolbar: false })),
  ...idle("isEnabled", () => true),
  ...events("onClicked"),
};

const menus = {
  ACTION_MENU_TOP_LEVEL_LIMIT: 6,
  ContextType: enumeration(
    "action all audio browser_action editable frame image link page page_action selection video",
  ),
  ItemType: enumeration("checkbox normal radio separator"),
  ...idle("remove removeAll update"),
  ...events("onClicked"),
  /**
   * @param {Input} item
   * @param {() => void} [callback]
   */
  create(item, callback) {
    if (callback) Promise.resolve().then(callback);
    return item?.id ?? 0;
  },
};

/** @param {string} names */
function settings(names) {
  const state = () => ({ value: false, levelOfControl: "not_controllable" });
  const setting = () => ({ ...idle("clear set"), ...idle("get", state), ...events("onChange") });
  return Object.fromEntries(names.split(" ").map((name) => [name, setting()]));
}

const window = () => ({ id: 1, focused: true, incognito: false, type: "normal" });

/** What the manifest asks for is all that there is. */
function granted() {
  const { permissions = [], host_permissions: hosts = [] } = JSON.parse(host.callServerNow("manifest"));
  const isHost = (/** @type {string} */ name) => name === "<all_urls>" || `${name}`.includes("://");
  return {
    permissions: permissions.filter((/** @type {string} */ name) => !isHost(name)),
    origins: [...permissions.filter(isHost), ...hosts],
  };
}

/** @param {{ permissions?: string[], origins?: string[] }} asked */
function isGranted({ permissions = [], origins = [] }) {
  const own = granted();
  const hasAll = own.origins.some((origin) => origin === "<all_urls>" || origin === "*://*/*");
  return (
    permissions.every((name) => own.permissions.includes(name)) &&
    origins.every((name) => hasAll || own.origins.includes(name))
  );
}

const apis = {
  action,
  browserAction: action,
  pageAction: action,
  commands: { ...idle("getAll", () => []), ...events("onCommand") },
  contextMenus: menus,
  menus,
  // A session's cookies are its own.
  cookies: {
    ...idle("get remove set", () => null),
    ...idle("getAll getAllCookieStores", () => []),
    ...events("onChanged"),
  },
  declarativeContent: {
    ...Object.fromEntries(
      ["PageStateMatcher", "SetIcon", "ShowAction", "ShowPageAction"].map((name) => [name, class {}]),
    ),
    onPageChanged: { ...idle("addRules getRules", () => []), ...idle("removeRules") },
  },
  notifications: {
    TemplateType: enumeration("basic image list progress"),
    ...idle("getPermissionLevel", () => "denied"),
    ...idle("clear update", () => false),
    ...idle("create", () => ""),
    ...idle("getAll", () => ({})),
    ...events("onButtonClicked onClicked onClosed onPermissionLevelChanged onShowSettings"),
  },
  omnibox: { ...idle("setDefaultSuggestion"), ...events("onInputChanged onInputEntered") },
  permissions: {
    ...asynchronous({ contains: isGranted, getAll: granted, request: isGranted, remove: () => false }),
    ...events("onAdded onRemoved"),
  },
  privacy: {
    network: settings("networkPredictionEnabled webRTCIPHandlingPolicy"),
    services: settings("alternateErrorPagesEnabled"),
    websites: settings("hyperlinkAuditingEnabled"),
  },
  sidePanel: { ...idle("open setOptions setPanelBehavior"), ...idle("getOptions getPanelBehavior", () => ({})) },
  windows: {
    WINDOW_ID_CURRENT: -2,
    WINDOW_ID_NONE: -1,
    ...idle("create get getCurrent getLastFocused update", window),
    ...idle("getAll", () => [window()]),
    ...idle("remove"),
    ...events("onCreated onFocusChanged onRemoved"),
  },
};

const runtime = {
  ...idle("openOptionsPage setUninstallURL"),
  ...idle("getContexts", () => []),
  ...idle("getPlatformInfo", () => ({ os: "linux", arch: "x86-64" })),
  ...idle("requestUpdateCheck", () => ({ status: "no_update" })),
  ...events("onConnectExternal onMessageExternal onRestartRequired onSuspend onSuspendCanceled onUpdateAvailable"),
};

const extension = { ...idle("isAllowedFileSchemeAccess isAllowedIncognitoAccess", () => false), getViews: () => [] };

module.exports = { apis, extension, runtime };
