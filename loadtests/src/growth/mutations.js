/* eslint-disable no-unused-vars -- a page calls one of them by name */

const list = document.getElementById("list");

const repeat = (count, step) => {
  for (let at = 0; at < count; at++) step(at);
};

const make = (tag, at) => Object.assign(document.createElement(tag), { id: `r${at}`, textContent: `Row ${at}` });

function appended(count) {
  repeat(count, (at) => list.appendChild(make("p", at)));
}

function prepended(count) {
  repeat(count, (at) => list.insertBefore(make("p", at), list.firstChild));
}

function insertedAsHtml(count) {
  repeat(count, (at) => list.insertAdjacentHTML("beforeend", `<p>Row <b>${at}</b></p>`));
}

function removedWhileCounting(count) {
  appended(count);
  while (list.childNodes.length > 1) list.removeChild(list.childNodes[0]);
}

function removedFromTheEnd(count) {
  appended(count);
  while (list.children.length > 1) list.children[list.children.length - 1].remove();
}

function appendedWhileCounting(count) {
  while (list.children.length < count) list.append(make("p", list.childElementCount));
}

function changedThroughALiveList(count) {
  appended(count);
  const rows = list.getElementsByTagName("p");
  for (let at = 0; at < rows.length; at++) rows[at].className = "ripe";
}

function filledThroughChildren(count) {
  appended(count);
  for (let at = 0; at < list.children.length; at++) list.children[at].textContent = "Pear";
}

function foundById(count) {
  repeat(count, (at) => {
    list.append(make("p", at));
    document.getElementById(`r${at}`).title = document.querySelector(`#r${at}`).id;
  });
}

function observed(count) {
  new MutationObserver((records) => (list.title = records.length)).observe(list, { childList: true, subtree: true });
  appended(count);
}

function listenedTo(count) {
  repeat(count, (at) => {
    window.addEventListener("resize", () => at);
    list.appendChild(make("p", at)).dispatchEvent(new Event("pick", { bubbles: true }));
  });
}

function timed(count) {
  repeat(count, (at) => setTimeout(() => list.append(make("p", at)), at % 50));
}

function styledAndAsked(count) {
  repeat(count, (at) => {
    const row = list.appendChild(make("p", at));
    row.style.color = "green";
    row.title = getComputedStyle(row).display;
  });
}

function measured(count) {
  appended(count);
  list.title = [...list.children].reduce((sum, row) => sum + row.getBoundingClientRect().top + row.offsetHeight, 0);
}

function insertedRules(count) {
  const { sheet } = document.head.appendChild(document.createElement("style"));
  repeat(count, (at) => {
    sheet.insertRule(`#r${at} { display: block }`, sheet.cssRules.length);
    list.append(make("p", at));
  });
}

function insertedRows(count) {
  const table = list.appendChild(document.createElement("table"));
  repeat(count, (at) => (table.insertRow().insertCell().textContent = at));
}

function addedOptions(count) {
  const select = list.appendChild(document.createElement("select"));
  repeat(count, (at) => select.append(make("option", at)));
}

function upgraded(count) {
  class Row extends HTMLElement {
    connectedCallback() {
      this.attachShadow({ mode: "open" }).innerHTML = "<p><slot></slot></p>";
    }
  }
  customElements.define("orchard-row", Row);
  repeat(count, (at) => list.append(make("orchard-row", at)));
}

function slotted(count) {
  list.attachShadow({ mode: "open" }).innerHTML = "<slot></slot>";
  appended(count);
}

function written(count) {
  repeat(count, (at) => document.write(`<p>Row ${at}</p>`));
}

function appendedText(count) {
  const text = list.appendChild(document.createTextNode(""));
  repeat(count, (at) => text.appendData(`Row ${at}. `));
}
