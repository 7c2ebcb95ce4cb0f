// The document's address and its session history. https://html.spec.whatwg.org/#nav-traversal-apis

const host = require("../host");
const { attributes, expose, needs } = require("../webidl.js");

/** @type {{ url: string, state: unknown }[]} */
const entries = [{ url: host.url(), state: null }];
let position = 0;

/** As in Chromium, older entries are forgotten. */
const MOST_ENTRIES = 50;

const withoutFragment = (/** @type {string} */ url) => url.split("#")[0];
const part = (/** @type {string} */ name) => host.urlPart(host.url(), name);

/**
 * @param {string} url
 * @param {unknown} state
 * @param {boolean} replaces
 */
function record(url, state, replaces) {
  if (replaces) entries[position] = { url, state };
  else entries.splice(++position, Infinity, { url, state });
  if (entries.length > MOST_ENTRIES && entries.shift()) position--;
  host.setUrl(url);
}

/**
 * Tells the page that the current entry has changed.
 * @param {string} oldURL
 */
function announce(oldURL) {
  const { fireKind } = require("../dom/events.js");
  const { url: newURL, state } = entries[position];
  host.findTarget();
  fireKind(globalThis, "PopStateEvent", "popstate", { state });
  if (oldURL !== newURL && withoutFragment(oldURL) === withoutFragment(newURL)) {
    host.queueTask(() => fireKind(globalThis, "HashChangeEvent", "hashchange", { oldURL, newURL }));
  }
}

/** @param {Input} address */
function navigate(address, replaces = false) {
  const url = host.resolve(address);
  if (!url) throw new DOMException(`"${address}" is not a valid URL.`, "SyntaxError");
  if (url.includes("#") && withoutFragment(url) === withoutFragment(host.url())) goToFragment(url, replaces);
  else host.navigate(url, "_self");
}

/** @param {string} url */
function goToFragment(url, replaces = false) {
  const oldURL = host.url();
  if (url === oldURL) return;
  record(url, null, replaces);
  announce(oldURL);
}

class Location {
  /** @param {Input} address */
  assign(address) {
    needs(1, arguments);
    navigate(address);
  }
  /** @param {Input} address */
  replace(address) {
    needs(1, arguments);
    navigate(address, true);
  }
  reload() {
    host.reload();
  }
  toString() {
    return host.url();
  }
}

// Its members are its own, as in browsers, so that copying it works.
const location = new Location();
for (const name of ["assign", "reload", "replace", "toString"])
  Reflect.set(location, name, Reflect.get(location, name));
attributes(location, ["origin"], (_, name) => part(name));
attributes(location, ["ancestorOrigins"], () => {
  const origins = [];
  for (let own = /** @type {Input} */ (globalThis); own.frameElement; own = own.parent) origins.push(host.origin());
  return Object.freeze(origins);
});
attributes(location, ["href"], host.url, (_, __, address) => navigate(address));
attributes(
  location,
  "protocol host hostname port pathname search hash".split(" "),
  (_, name) => part(name),
  (_, name, value) => {
    // An empty fragment is a fragment still, and loads nothing.
    const given = name === "hash" ? `#${`${value}`.replace(/^#/, "")}` : value;
    navigate(host.withUrlPart(host.url(), name, given));
  },
);

/**
 * @param {unknown} state
 * @param {Input} address
 * @param {boolean} replaces
 */
function update(state, address, replaces) {
  const url = address == null || address === "" ? host.url() : host.resolve(address);
  if (!url || ["protocol", "username", "password", "host"].some((name) => host.urlPart(url, name) !== part(name))) {
    throw new DOMException(`A history entry for "${address}" cannot be made in this origin.`, "SecurityError");
  }
  record(url, require("./clone.js").structuredClone(state ?? null), replaces);
}

class History {
  #scrollRestoration = "auto";

  get scrollRestoration() {
    return this.#scrollRestoration;
  }
  set scrollRestoration(value) {
    if (value === "auto" || value === "manual") this.#scrollRestoration = value;
  }
  get length() {
    return entries.length;
  }
  get state() {
    return entries[position].state;
  }

  /** @param {[state: unknown, unused?: unknown, address?: Input]} list */
  pushState(...list) {
    needs(2, list);
    update(list[0], list[2], false);
  }
  /** @param {[state: unknown, unused?: unknown, address?: Input]} list */
  replaceState(...list) {
    needs(2, list);
    update(list[0], list[2], true);
  }
  back() {
    this.go(-1);
  }
  forward() {
    this.go(1);
  }

  go(distance = 0) {
    if ((distance | 0) === 0) return location.reload();
    host.queueTask(() => {
      const [oldURL, entry] = [host.url(), entries[position + (distance | 0)]];
      if (!entry) return window === window.top && host.traverse(distance);
      position += distance | 0;
      host.setUrl(entry.url);
      announce(oldURL);
    });
  }
}

const WindowMembers = {
  /** @returns {Input} */
  get location() {
    // A window that a script kept leads to the document that its frame shows now.
    return (host.isClosed() && document.location) || location;
  },
  set location(address) {
    navigate(address);
  },
};

/** @type {Members<Document>} */
const Document = {
  /** @returns {Input} */
  get location() {
    return this.defaultView && location;
  },
  set location(address) {
    navigate(address);
  },
  get domain() {
    return host.origin() === "null" ? "" : host.urlPart(host.origin(), "hostname");
  },
  /** As in Chromium, it has no effect. */
  set domain(_) {},
};

expose(History, Location);
module.exports = { Document, History, Location, WindowMembers, goToFragment, history: new History(), navigate };
