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

constants(GeolocationPositionError, ["NO_ERROR", "PERMISSION_DENIED", "POSITION_UNAVAILABLE", "TIMEOUT"]);
expose(Clipboard, Geolocation, GeolocationPositionError, PermissionStatus, Permissions);
module.exports = { clipboard: new Clipboard(), geolocation: new Geolocation(), permissions: new Permissions() };
