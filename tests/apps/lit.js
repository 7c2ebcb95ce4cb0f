import { LitElement, css, html } from "lit";
import { repeat } from "lit/directives/repeat.js";

class BasketTotal extends LitElement {
  static properties = { count: { type: Number } };

  render() {
    return html`<p><slot></slot>: ${this.count}</p>`;
  }
}

class HarvestList extends LitElement {
  static properties = { trees: { state: true } };
  static styles = css`
    .done {
      display: none;
    }
  `;

  async firstUpdated() {
    this.trees = await (await fetch("/trees.json")).json();
  }

  render() {
    const trees = this.trees ?? [];
    const row = (tree) => html`<li>${tree.name}: ${tree.baskets}</li>`;
    return html`
      <h2>Drawn by Lit</h2>
      <p class=${this.trees ? "done" : ""}>Counting…</p>
      <ul>
        ${repeat(trees, (tree) => tree.name, row)}
      </ul>
      <basket-total count=${trees.reduce((sum, tree) => sum + tree.baskets, 0)}>Baskets in all</basket-total>
    `;
  }
}

customElements.define("basket-total", BasketTotal);
customElements.define("harvest-list", HarvestList);
document.getElementById("app").append(document.createElement("harvest-list"));
