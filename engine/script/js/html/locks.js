// Locks among a tab's frames and workers. https://w3c.github.io/web-locks/

const host = require("../host");
const { listen } = require("../dom/event_target.js");
const { expose, toDictionary } = require("../webidl.js");

/**
 * @typedef {object} Claim
 * @property {string} name
 * @property {string} mode
 * @property {() => void} grant
 * @property {(reason: unknown) => void} reject
 * @property {() => boolean} isGone Whether its frame or worker has closed.
 */

/** @type {{ held: Set<Claim>, pending: Set<Claim> }} */
const { held, pending } = host.shared("locks", () => ({ held: new Set(), pending: new Set() }));

/**
 * Whether a claim conflicts with nothing that is held, and with nothing that was asked for before it.
 * @param {Claim} claim
 */
function isGrantable(claim) {
  const isRival = (/** @type {Claim} */ other) => other.name === claim.name && !other.isGone();
  const first = [...pending].find(isRival) ?? claim;
  const excludes = (/** @type {Claim} */ other) => isRival(other) && [other.mode, claim.mode].includes("exclusive");
  return first === claim && ![...held].some(excludes);
}

function grantWhatIsFree() {
  for (const claim of pending) {
    if (!isGrantable(claim)) continue;
    pending.delete(claim);
    held.add(claim);
    claim.grant();
  }
}

class Lock {
  #claim;

  /** @param {Claim} claim */
  constructor(claim) {
    this.#claim = claim;
  }

  get name() {
    return this.#claim.name;
  }
  get mode() {
    return this.#claim.mode;
  }
}

class LockManager {
  /**
   * @param {Input} name
   * @param {Input[]} rest Options, if there are any, and the callback.
   */
  request(name, ...rest) {
    return new Promise((resolve, reject) => {
      const [options, callback] = rest.length > 1 ? rest : [undefined, rest[0]];
      const { ifAvailable, mode = "exclusive", signal, steal } = toDictionary(options);
      if (typeof callback !== "function") throw new TypeError("The callback is not a function.");
      if (mode !== "exclusive" && mode !== "shared") throw new TypeError(`"${mode}" is not a mode of lock.`);
      if (
        `${name}`.startsWith("-") ||
        (steal && (ifAvailable || mode === "shared")) ||
        (signal && (steal || ifAvailable))
      ) {
        throw new DOMException("The lock's name or options are not supported.", "NotSupportedError");
      }
      signal?.throwIfAborted();
      const run = (/** @type {Lock | null} */ lock) =>
        host.queueTask(() => {
          const release = () => held.delete(claim) && grantWhatIsFree();
          new Promise((done) => done(callback(lock))).finally(release).then(resolve, reject);
        });
      /** @type {Claim} */
      const claim = { name: `${name}`, mode, grant: () => run(new Lock(claim)), reject, isGone: host.isClosed };
      if (steal) return seize(claim);
      if (ifAvailable && !isGrantable(claim)) return run(null);
      pending.add(claim);
      if (signal) listen(signal, "abort", () => pending.delete(claim) && (reject(signal.reason), grantWhatIsFree()));
      grantWhatIsFree();
    });
  }

  async query() {
    const described = (/** @type {Set<Claim>} */ claims) =>
      [...claims].filter((claim) => !claim.isGone()).map(({ name, mode }) => ({ name, mode, clientId: "" }));
    return { held: described(held), pending: described(pending) };
  }
}

/** @param {Claim} claim */
function seize(claim) {
  for (const other of held) {
    if (other.name === claim.name && held.delete(other))
      other.reject(new DOMException("The lock was stolen.", "AbortError"));
  }
  held.add(claim);
  claim.grant();
}

expose(Lock, LockManager);
module.exports = { Lock, LockManager, locks: new LockManager() };
