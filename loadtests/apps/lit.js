import { LitElement, html } from "lit";
import { HEADINGS, announce, fetchTrees, total, weight } from "./orchard.js";

class TreeName extends LitElement {
  render() {
    return html`<b><slot></slot></b>`;
  }
}

class HarvestTable extends LitElement {
  static properties = { trees: { state: true } };

  async updated() {
    if (this.trees) announce();
    else this.trees = await fetchTrees();
  }

  render() {
    if (!this.trees) return html`<p>Counting…</p>`;
    const row = (tree) =>
      html`<tr>
        <td>
          <tree-name><a href="/trees/${tree.id}">${tree.name}</a></tree-name>
        </td>
        <td>${tree.row}</td>
        <td>${tree.baskets}</td>
        <td>${weight(tree)}</td>
      </tr>`;
    return html`<main>
      <table>
        <tr>
          ${HEADINGS.map((name) => html`<th>${name}</th>`)}
        </tr>
        ${this.trees.map(row)}
      </table>
      <p>${total(this.trees)}</p>
    </main>`;
  }
}

customElements.define("tree-name", TreeName);
customElements.define("harvest-table", HarvestTable);
document.getElementById("app").append(document.createElement("harvest-table"));
