// Makes, writes to, navigates, moves and removes frames and workers at random, from inside one another's scripts.

const seed = +location.search.slice(1);
let state = seed * 7919;
const below = (bound) => (state = (state * 48271) % 2147483647) % bound;
const pick = (list) => list[below(list.length)];

const stage = document.body.appendChild(document.createElement("div"));
const [elements, documents, workers] = [[], [], []];
let [depth, calls] = [0, 0];

const SCRIPT = "<script>top?.act()</script>";
const MARKUP = [
  SCRIPT,
  `<svg>${SCRIPT}`,
  `<table>${SCRIPT}<tr>`,
  "<script src='data:,top?.act()'></script>",
  "<script defer src='data:,top?.act()'></script>",
  "<script type=module>top?.act()</script>",
  "<body onload=top?.act() onunload=top?.act() onpagehide=top?.act()>",
  "<iframe onload=top?.act()></iframe>",
  "<frameset><frame>",
  "<base href=/elsewhere/><p>",
  "<b><i>",
];
const ADDRESSES = [
  "about:blank",
  "framed.html",
  "#part",
  "javascript:top?.act()",
  "javascript:'<p>'",
  "data:,",
  "none",
];

const anyDocument = () => {
  const shown = pick(elements).contentDocument;
  if (shown) documents.push(shown);
  return pick(documents);
};
const anyParent = () => (below(2) ? stage : anyDocument().body);

const ACTIONS = [
  () => elements.push(anyParent().appendChild(Object.assign(document.createElement("iframe"), { onload: act }))),
  () => anyParent().append(pick(elements)),
  () => anyParent().append(anyDocument().documentElement),
  () => pick(elements).remove(),
  () => (pick(elements).src = pick(ADDRESSES)),
  () => (pick(elements).srcdoc = pick(MARKUP) + pick(MARKUP)),
  () => pick(elements).removeAttribute("srcdoc"),
  () => anyDocument().location.replace(pick(ADDRESSES)),
  () => anyDocument().location.reload(),
  () => anyDocument().open(),
  () => anyDocument().write(pick(MARKUP)),
  () => anyDocument().write(pick(MARKUP), pick(MARKUP)),
  () => anyDocument().close(),
  () => (anyParent().innerHTML = pick(MARKUP)),
  () => anyDocument().defaultView.setTimeout(act),
  () => anyDocument().defaultView.postMessage(0, "*", [new MessageChannel().port1]),
  () => new MutationObserver(act).observe(anyDocument(), { childList: true, subtree: true }),
  () => workers.push(Object.assign(new (anyDocument().defaultView.Worker)("data:,postMessage(0)"), { onmessage: act })),
  () => pick(workers).terminate(),
];

function act() {
  if (depth > 4 || calls > 400) return;
  depth++;
  for (let count = 0; count < 2; count++, calls++) {
    try {
      pick(ACTIONS)();
    } catch {
      // Most actions need a frame that is not there.
    }
  }
  depth--;
}

(async () => {
  while (calls <= 400) {
    act();
    await new Promise((resolve) => setTimeout(resolve));
  }
  stage.replaceChildren();
  const open = documents.filter((shown) => shown.defaultView);
  stage.append(`Seed ${seed} left ${window.length} frames and ${open.length} open documents.`);
})();
