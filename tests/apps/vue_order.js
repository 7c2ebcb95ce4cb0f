import { createApp } from "vue/dist/vue.esm-browser.prod.js";

createApp({
  data: () => ({ baskets: 0, name: "", note: "", pear: "comice", isGift: false, orders: [] }),
  methods: {
    submit() {
      this.orders.push(
        `${this.baskets} of ${this.pear} for ${this.name}${this.isGift ? ", wrapped" : ""}: ${this.note}`,
      );
      this.name = "";
    },
  },
  template: `
    <form @submit.prevent="submit">
      <p>Baskets: {{ baskets }}</p>
      <button id="more" type="button" @click="baskets++">More</button>
      <input id="name" v-model="name" />
      <textarea id="note" v-model.lazy="note" />
      <select id="pear" v-model="pear">
        <option value="comice">Comice</option>
        <option value="conference">Conference pear</option>
      </select>
      <label id="gift"><input type="checkbox" v-model="isGift" /> Gift</label>
      <button :disabled="!name">Order</button>
      <p v-for="order in orders">{{ order }}</p>
    </form>`,
}).mount("#app");
