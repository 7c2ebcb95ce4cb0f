// What a person would have to allow. Nobody is there to ask, so all of it is denied.
// https://w3c.github.io/permissions/

const host = require("../host");
const { EventTarget } = require("../dom/event_target.js");
const { constants, expose } = require("../webidl.js");

class PermissionStatus extends EventTarget {
  state = "denied";

  /** @param {string} name */
  constructor(name) {
    super();
    this.name = name;
  }
}

class Permissions {
  /** @param {Input} descriptor */
  async query({ name }) {
    return new PermissionStatus(`${name}`);
  }
}

class GeolocationPositionError {
  code = 1;
  message = "User denied Geolocation";
}

class Geolocation {
  #watches = 0;

  /**
   * @param {unknown} _onSuccess
   * @param {Input} [onError]
   */
  getCurrentPosition(_onSuccess, onError = undefined) {
    if (onError) host.queueTask(() => host.invoke(onError, undefined, new GeolocationPositionError()));
  }
  /** @param {Parameters<Geolocation["getCurrentPosition"]>} callbacks */
  watchPosition(...callbacks) {
    this.getCurrentPosition(...callbacks);
    return ++this.#watches;
  }
  clearWatch() {}
}

/** A page may copy, which goes nowhere, and may not paste. */
class Clipboard extends EventTarget {
  async write() {}
  async writeText() {}
  async read() {
    throw new DOMException("Read permission denied.", "NotAllowedError");
  }
  readText() {
    return this.read();
  }
}

class ClipboardItem {
  #parts;

  /** @param {Record<string, Input>} parts */
  constructor(parts) {
    this.#parts = { ...parts };
  }

  get types() {
    return Object.keys(this.#parts);
  }
  /** @param {string} type */
  async getType(type) {
    if (!this.types.includes(type)) throw new DOMException("The item has no such type.", "NotFoundError");
    return new (host.global("Blob"))([await this.#parts[type]], { type });
  }
}

class StorageManager {
  async estimate() {
    return { quota: 2 ** 26, usage: 0 };
  }
  async persist() {
    return false;
  }
  async persisted() {
    return false;
  }
}

const Element = {
  async requestFullscreen() {
    throw new TypeError("Permission denied.");
  },
};

const Document = {
  get fullscreenEnabled() {
    return false;
  },
  async exitFullscreen() {
    throw new TypeError("The document is not in full screen.");
  },
  exitPointerLock() {},
};

constants(GeolocationPositionError, ["NO_ERROR", "PERMISSION_DENIED", "POSITION_UNAVAILABLE", "TIMEOUT"]);
const classes = {
  Clipboard,
  ClipboardItem,
  Geolocation,
  GeolocationPositionError,
  PermissionStatus,
  Permissions,
  StorageManager,
};
expose(...Object.values(classes));
module.exports = {
  ...classes,
  Document,
  Element,
  storage: new StorageManager(),
  clipboard: new Clipboard(),
  geolocation: new Geolocation(),
  permissions: new Permissions(),
};
