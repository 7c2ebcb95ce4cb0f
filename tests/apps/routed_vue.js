// Asks a GraphQL server by POST, with its own path in the fragment.
import { createApp, h, ref } from "vue";

const query = "query Row($name: String!, $first: Int) { row(name: $name) { trees(first: $first) { name baskets } } }";

createApp({
  setup() {
    const trees = ref([]);
    const body = JSON.stringify({ query, variables: { name: location.hash.split("/").at(-1), first: 20 } });
    fetch("/gql", { method: "POST", headers: { "content-type": "application/json" }, body })
      .then((reply) => reply.json())
      .then(({ data }) => (trees.value = data.row.trees));
    return () => trees.value.map(({ name, baskets }) => h("p", `${name}: ${baskets}`));
  },
}).mount("#app");
