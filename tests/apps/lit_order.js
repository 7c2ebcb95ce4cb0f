import { LitElement, html } from "lit";
import { live } from "lit/directives/live.js";

// Its listener is inside its shadow root, where only a click on what it shows arrives.
class PushButton extends LitElement {
  render() {
    return html`<button @click=${() => this.dispatchEvent(new Event("push"))}><slot></slot></button>`;
  }
}

class OrderForm extends LitElement {
  static properties = { baskets: { state: true }, name: { state: true }, orders: { state: true } };

  constructor() {
    super();
    Object.assign(this, { baskets: 0, name: "", note: "", pear: "comice", isGift: false, orders: [] });
  }

  submit(event) {
    event.preventDefault();
    const order = `${this.baskets} of ${this.pear} for ${this.name}${this.isGift ? ", wrapped" : ""}: ${this.note}`;
    [this.orders, this.name] = [[...this.orders, order], ""];
  }

  render() {
    return html`
      <form @submit=${this.submit}>
        <p>Baskets: ${this.baskets}</p>
        <push-button id="more" @push=${() => this.baskets++}>More</push-button>
        <input id="name" .value=${live(this.name)} @input=${(event) => (this.name = event.target.value)} />
        <textarea id="note" @change=${(event) => (this.note = event.target.value)}></textarea>
        <select id="pear" @change=${(event) => (this.pear = event.target.value)}>
          <option value="comice">Comice</option>
          <option value="conference">Conference pear</option>
        </select>
        <label id="gift"
          ><input type="checkbox" @change=${(event) => (this.isGift = event.target.checked)} /> Gift</label
        >
        <button ?disabled=${!this.name}>Order</button>
        ${this.orders.map((order) => html`<p>${order}</p>`)}
      </form>
    `;
  }
}

customElements.define("push-button", PushButton);
customElements.define("order-form", OrderForm);
document.getElementById("app").append(document.createElement("order-form"));
