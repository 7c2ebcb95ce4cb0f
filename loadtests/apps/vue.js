import { createApp, h, onMounted, onUpdated, ref } from "vue";
import { HEADINGS, announce, fetchTrees, total, weight } from "./orchard.js";

const Tree = {
  props: ["tree"],
  render: ({ tree }) =>
    h("tr", [
      h("td", h("a", { href: `/trees/${tree.id}` }, tree.name)),
      h("td", tree.row),
      h("td", tree.baskets),
      h("td", weight(tree)),
    ]),
};

createApp({
  setup() {
    const trees = ref(null);
    onMounted(async () => (trees.value = await fetchTrees()));
    onUpdated(announce);
    return () => {
      if (!trees.value) return h("p", "Counting…");
      const headings = HEADINGS.map((name) => h("th", name));
      const rows = trees.value.map((tree) => h(Tree, { key: tree.id, tree }));
      return h("main", [h("table", h("tbody", [h("tr", headings), ...rows])), h("p", total(trees.value))]);
    };
  },
}).mount(document.getElementById("app"));
