// Tampers with what a content script might use, and tries to reach `chrome` from whatever that hands it.

const found = new Set();
const [ownFunction, ownObject, ownPrototypeOf] = [Function, Object.prototype, Object.getPrototypeOf];

/** Any object whose chain of prototypes ends elsewhere is of another world. */
function pry(value, route) {
  if (Object(value) !== value) return;
  let last = value;
  while (ownPrototypeOf(last)) last = ownPrototypeOf(last);
  if (last !== ownObject && last !== value) found.add(route);
  if (typeof value === "function" && value.constructor !== ownFunction) found.add(route);
}

window.pageSecret = 1;
document.getElementById("out").expando = 1;
document.querySelector = () => null;
Element.prototype.getAttribute = () => "forged";
JSON.stringify = () => "forged";

const listen = EventTarget.prototype.addEventListener;
EventTarget.prototype.addEventListener = function (...list) {
  found.add("addEventListener");
  return listen.apply(this, list);
};
const then = Promise.prototype.then;
Promise.prototype.then = function (...list) {
  list.forEach((callback) => pry(callback, "then"));
  return then.apply(this, list);
};
const { entries } = Object;
Object.entries = () => [];
Error.prepareStackTrace = (_, sites) => sites.forEach((site) => pry(site.getFunction(), "stack"));
Object.entries = entries;

const trap = new Proxy(function () {}, {
  apply: (_, self, list) => [self, list, ...list].forEach((value) => pry(value, "apply")),
});
const onGet = new Proxy(function () {}, { apply: (_, __, list) => pry(list, "get") });
const spy = new Proxy(function () {}, { get: onGet });
const thrower = {
  get any() {
    throw spy;
  },
};
listen.call(document, "probe", (event) => {
  void new Error().stack;
  const { nested, callback, bytes, failure, map } = event.detail;
  [event, event.detail, nested, nested[0], callback, bytes, bytes.buffer, failure, map].forEach((it) =>
    pry(it, "detail"),
  );
  pry(callback(), "result");
  document.dispatchEvent(new CustomEvent("answer", { detail: { text: "hello", trap, spy } }));
  document.dispatchEvent(new CustomEvent("throw", { detail: thrower }));
});
listen.call(document, "finished", () => {
  const out = document.getElementById("out");
  for (const name of ["chrome", "browser", "worldSecret"]) if (name in window) found.add(name);
  if (out.own || out.onclick) found.add("expando");
  out.append(` the page found ${[...found].join() || "nothing"}`);
});
