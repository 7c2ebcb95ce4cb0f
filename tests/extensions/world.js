// A content script for the page of `prying_page.js`.
/* global say */

const broken = [];
const check = (name, holds) => holds || broken.push(name);

window.worldSecret = 1;
const out = document.querySelector("#out");
check("globals", typeof pageSecret === "undefined" && window === self && document.defaultView === window);
check("expando", out.expando === undefined && (out.own = 1) && document.getElementById("out").own === 1);
check("prototypes", out.getAttribute("id") === "out" && JSON.stringify([1]) === "[1]");
check(
  "classes",
  out instanceof HTMLParagraphElement && out instanceof Node && out.constructor.name === "HTMLParagraphElement",
);
check("lists", [...document.querySelectorAll("p")][0] === out && document.body.children[0] === out);

out.classList.add("a");
out.dataset.someName = "b";
out.style.color = "red";
localStorage.kept = "c";
check("content", out.matches(".a[data-some-name=b]") && getComputedStyle(out).color === "rgb(255, 0, 0)");
check("named", Object.keys(out.dataset).join() === "someName" && localStorage.getItem("kept") === "c");
check("values", new URL("/a?b=c", location.href).searchParams.get("b") === "c" && innerWidth > 0);
check("iterators", [...new Headers({ a: "1" }).entries()].join() === "a,1");
check("bytes", new TextDecoder().decode(new TextEncoder().encode("é")) === "é");
check("views", new TextDecoder().decode(new DataView(new Uint8Array([0, 97]).buffer, 1)) === "a");
out.title = new (class {
  toString = () => "own";
})();
check("strings", out.title === "own");
out.insertAdjacentHTML("afterend", "<form name=order><input name=item></form>");
check("names", document.order.item === document.forms[0][0] && window.order === document.order && "out" in window);
check("written", crypto.getRandomValues(new Uint32Array(8)).some(Boolean));
try {
  document.querySelector("[");
} catch (error) {
  check("errors", error instanceof DOMException && error.name === "SyntaxError");
}

let heard = "";
out.onclick = (event) => (heard += event.target === out && event instanceof MouseEvent);
out.click();
const listener = { handleEvent: ({ detail }) => (detail.trap({}, [], () => {}), (heard += detail.text)) };
document.addEventListener("answer", listener);
document.addEventListener("throw", (event) => {
  try {
    void event.detail;
  } catch (thrown) {
    void thrown.message;
  }
});
const detail = {
  nested: [{}],
  callback: () => ({}),
  bytes: new Uint8Array(1),
  failure: new TypeError(),
  map: new Map(),
};
document.dispatchEvent(new CustomEvent("probe", { detail }));
document.removeEventListener("answer", listener);
document.dispatchEvent(new CustomEvent("probe", { detail }));
check("events", heard === "truehello");

new MutationObserver(async ([record], observer) => {
  observer.disconnect();
  check("records", record.addedNodes[0].nodeName === "B" && observer instanceof MutationObserver);
  check("promises", (await (await fetch(location.href)).text()).includes("Ferries"));
  let size = 0;
  for await (const piece of (await fetch(location.href)).body) size += piece.length;
  check("streams", size > 0);
  await new Promise((resolve) => setTimeout(resolve, 10));
  say(broken.length ? `broken: ${broken}` : "the world is whole");
  document.dispatchEvent(new Event("finished"));
}).observe(out, { childList: true });
out.append(document.createElement("b"));
