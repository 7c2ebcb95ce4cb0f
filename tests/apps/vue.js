// The build with the compiler, so that the templates are compiled in the page.
import { computed, createApp, onMounted, ref } from "vue/dist/vue.esm-browser.prod.js";

const TreeRow = { props: ["tree"], template: "<li>{{ tree.name }}: {{ tree.baskets }}</li>" };

createApp({
  components: { TreeRow },
  setup() {
    const trees = ref(null);
    onMounted(async () => {
      trees.value = await (await fetch("/trees.json")).json();
    });
    return { trees, total: computed(() => trees.value.reduce((sum, tree) => sum + tree.baskets, 0)) };
  },
  template: `
    <main v-if="trees">
      <h2>Drawn by Vue</h2>
      <ul><TreeRow v-for="tree in trees" :key="tree.name" :tree="tree" /></ul>
      <p>Baskets in all: {{ total }}</p>
      <p v-show="!total">Counting…</p>
    </main>
    <p v-else>Counting…</p>`,
}).mount("#app");
