// Pages through a list by offset, with the page's number in the address.
import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";

const SIZE = 3;

function Trees() {
  const [trees, setTrees] = useState([]);
  const page = Number(new URLSearchParams(location.search).get("page") ?? 1);
  useEffect(() => {
    fetch(`/api/trees?limit=${SIZE}&offset=${(page - 1) * SIZE}`)
      .then((reply) => reply.json())
      .then(({ items }) => setTrees(items));
  }, [page]);
  return trees.map(({ name, baskets }) => (
    <p key={name}>
      {name}: {baskets}
    </p>
  ));
}

createRoot(document.getElementById("app")).render(<Trees />);
