// https://html.spec.whatwg.org/#the-navigator-object

const host = require("../host");
const { attributes, expose } = require("../webidl.js");

class Navigator {
  get locks() {
    return require("./locks.js").locks;
  }
  get clipboard() {
    return require("./permissions.js").clipboard;
  }
  get geolocation() {
    return require("./permissions.js").geolocation;
  }
  get permissions() {
    return require("./permissions.js").permissions;
  }
  get storage() {
    return require("./permissions.js").storage;
  }

  javaEnabled() {
    return false;
  }

  /**
   * @param {Input} address
   * @param {Input} [data]
   */
  sendBeacon(address, data) {
    return require("../fetch/fetch.js").sendBeacon(address, data);
  }
}

/** There are no plug-ins. */
class PluginArray extends Array {
  item() {
    return null;
  }
  namedItem() {
    return null;
  }
  refresh() {}
}

/** @type {Record<string, unknown>} */
const facts = {
  appCodeName: "Mozilla",
  appName: "Netscape",
  appVersion: host.userAgent().replace(/^Mozilla\//, ""),
  cookieEnabled: true,
  doNotTrack: null,
  hardwareConcurrency: 4,
  language: host.languages()[0] ?? "en-US",
  languages: Object.freeze(host.languages()),
  maxTouchPoints: 0,
  mimeTypes: new PluginArray(),
  get onLine() {
    return !host.isOffline();
  },
  pdfViewerEnabled: false,
  platform: "Linux x86_64",
  plugins: new PluginArray(),
  product: "Gecko",
  productSub: "20030107",
  userAgent: host.userAgent(),
  vendor: host.mimicsChrome() ? "Google Inc." : "",
  vendorSub: "",
  webdriver: !host.mimicsChrome(),
};

attributes(Navigator.prototype, Object.keys(facts), (_, name) => facts[name]);
expose(Navigator);
const navigator = new Navigator();
module.exports = { Navigator, clientInformation: navigator, navigator };
