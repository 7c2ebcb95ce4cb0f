// Just enough of a window for React and Vue to render into, with nothing behind its calls.

const nothing = () => {};
const tasks = [];

class Node {
  nodeType = 1;
  style = {};
  get parentNode() {
    return document;
  }
  get ownerDocument() {
    return document;
  }
}
for (const name of [
  "addEventListener",
  "appendChild",
  "insertBefore",
  "removeChild",
  "setAttribute",
  "removeAttribute",
]) {
  Node.prototype[name] = nothing;
}

const make = () => new Node();
const document = Object.assign(make(), { createElement: make, createTextNode: make, createComment: make });
Object.assign(document, { getElementById: make, body: make(), defaultView: globalThis });

Object.assign(globalThis, {
  window: globalThis,
  document,
  navigator: { userAgent: "" },
  HTMLIFrameElement: class {},
  Element: Node,
  SVGElement: class {},
  setTimeout: (task) => tasks.push(task),
  clearTimeout: nothing,
  fetch: async () => ({ json: async () => JSON.parse(globalThis.trees) }),
  runTask: () => (tasks.length > 0 ? (tasks.shift()(), true) : false),
});
document.body.setAttribute = () => (globalThis.isReady = true);
