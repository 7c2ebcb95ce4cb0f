// What a page sees of its Content-Security-Policy. https://w3c.github.io/webappsec-csp/

const host = require("../host");

const { EvalError } = globalThis;

/**
 * Every property that leads to a function which turns text into code. A call of `eval` is direct only while that
 * name means the original, so replacing them all leaves no way round.
 * @type {[holder: Input, name: string][]}
 */
const PLACES = [
  [globalThis, "eval"],
  [globalThis, "Function"],
  ...[function () {}, function* () {}, async function () {}, async function* () {}].map(
    (sample) => /** @type {[Input, string]} */ ([Object.getPrototypeOf(sample), "constructor"]),
  ),
];

const originals = PLACES.map(([holder, name]) => holder[name]);

/** @returns {never} */
function refuse() {
  host.refuseEval();
  throw new EvalError("The page's Content-Security-Policy does not allow 'unsafe-eval'.");
}

/** @type {Map<Function, Function>} */
const standIns = new Map();
for (const original of originals) {
  const isEval = original === originals[0];
  /** @type {ProxyHandler<Function>} */
  const traps = {
    apply: (_target, _receiver, [source]) => (isEval && typeof source !== "string" ? source : refuse()),
    construct: refuse,
    // The other constructors inherit from `Function`.
    getPrototypeOf: (target) => standIns.get(Object.getPrototypeOf(target)) ?? Object.getPrototypeOf(target),
  };
  standIns.set(original, new Proxy(original, traps));
}

/** @param {boolean} isForbidden */
function forbidEval(isForbidden) {
  PLACES.forEach(([holder, name], index) => {
    Reflect.defineProperty(holder, name, { value: isForbidden ? standIns.get(originals[index]) : originals[index] });
  });
}

/**
 * @param {Element | null} element
 * @param {{ blockedURI: string, effectiveDirective: string }} violation
 */
function announceViolation(element, violation) {
  const target = element?.isConnected ? element : "document" in globalThis ? globalThis.document : globalThis;
  const init = { ...violation, violatedDirective: violation.effectiveDirective, documentURI: host.url() };
  const flags = { bubbles: true, composed: true };
  require("../dom/events.js").fireKind(target, "SecurityPolicyViolationEvent", "securitypolicyviolation", {
    ...init,
    ...flags,
  });
}

module.exports = { announceViolation, forbidEval };
