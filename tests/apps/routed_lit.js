// Gets a ticket from one reply, and shows it with the next request.
import { LitElement, html } from "lit";

class TreeList extends LitElement {
  static properties = { trees: { state: true } };

  async firstUpdated() {
    const { grant } = await (await fetch("/api/grant")).json();
    const headers = { authorization: `Bearer ${grant.ticket}` };
    this.trees = (await (await fetch(`/api/guarded${location.search}`, { headers })).json()).items;
  }

  render() {
    return html`${this.trees?.map(({ name, baskets }) => html`<p>${name}: ${baskets}</p>`)}`;
  }
}

customElements.define("tree-list", TreeList);
document.getElementById("app").append(new TreeList());
