// Calls random members of random nodes with random arguments. Callbacks and conversions do the same in turn.

const seed = +location.search.slice(1);
let state = seed * 7919;
const below = (bound) => (state = (state * 48271) % 2147483647) % bound;
const pick = (list) => list[below(list.length)];

const stage = document.body.appendChild(document.createElement("div"));
const objects = [stage, new Range(), getSelection()];
objects[1].selectNodeContents(stage);
let [depth, calls] = [0, 0];

// Members that would leave the page, or reach outside the stage.
const AVOIDED = /^(constructor|click|submit|requestSubmit|ownerDocument|__proto__)$/;
const MARKUP = [
  "<x-a id=a><slot></slot>t</x-a>",
  "<table><tr><td><x-a>",
  "<template><p>",
  "<select><option>",
  "<b><p></b>x",
  "<form><input name=a>",
  "<style>p{display:none}</style>",
  "<svg><g>",
  "<slot name=a></slot><p slot=a>",
];
const FAVOURED = `innerHTML append replaceWith moveBefore cloneNode firstChild lastChild attachShadow dispatchEvent
  attributes setEnd extractContents insertNode surroundContents`.split(/\s+/);
const WORDS = ["", "a", "id", "x-a", "*", "beforeend", "afterend", "class", "poke", ...MARKUP];

function argument() {
  const lively = { toString: () => (act(), pick(WORDS)), valueOf: () => (act(), below(3)) };
  return pick([
    () => pick(objects),
    () => pick(objects),
    () => pick(WORDS),
    () => below(4) - 1,
    () => null,
    () => true,
    () => lively,
    () => act,
    () => ({ mode: "open", slotAssignment: pick(["named", "manual"]) }),
    () => new Event("poke", { bubbles: true, composed: true }),
  ])();
}

function act() {
  if (depth > 3 || calls > 1500) return 1;
  depth++;
  calls++;
  const object = pick(objects);
  const names = [];
  for (const name in object) if (!AVOIDED.test(name) && !/^on|^[A-Z]/.test(name)) names.push(name);
  const name = pick(below(3) ? names : FAVOURED);
  try {
    const member = object[name];
    const result =
      typeof member === "function"
        ? member.call(object, argument(), argument())
        : below(2)
          ? member
          : (object[name] = argument());
    const isOutside = result instanceof Node && result !== stage && result.contains(document.body);
    if (result instanceof Object && !isOutside && typeof result !== "function")
      objects[objects.length < 40 ? objects.length : 1 + below(39)] = result;
  } catch {
    // Most random calls are wrong, and throwing is the right answer to them.
  }
  depth--;
  return 1;
}

customElements.define(
  "x-a",
  class extends HTMLElement {
    static observedAttributes = ["id", "class"];
    connectedCallback() {
      objects.push(this, document.createTreeWalker(this, -1, act), document.createNodeIterator(this, -1, act));
      this.addEventListener("poke", act);
      act();
    }
    disconnectedCallback() {
      act();
    }
    adoptedCallback() {
      act();
    }
    attributeChangedCallback() {
      act();
    }
  },
);
new MutationObserver(act).observe(stage, { subtree: true, childList: true, attributes: true, characterData: true });
for (const type of ["poke", "slotchange"]) stage.addEventListener(type, act, true);

(async () => {
  while (calls <= 1500) {
    if (below(20) === 0) stage.insertAdjacentHTML("beforeend", pick(MARKUP));
    act();
    await null;
  }
  const isWhole = (node) =>
    [...node.childNodes].every(
      (child, index, all) =>
        child.parentNode === node && child.previousSibling === (all[index - 1] ?? null) && isWhole(child),
    );
  const verdict = isWhole(document) ? "a whole tree" : "a broken tree";
  // A range may have taken anything away.
  document.documentElement?.remove();
  document.append(document.createElement("html"));
  document.body = document.createElement("body");
  document.body.append(`Seed ${seed} left ${verdict}.`);
})();
