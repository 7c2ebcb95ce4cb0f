import { Suspense, lazy, useEffect, useState } from "react";
import { createRoot } from "react-dom/client";

const Total = lazy(async () => ({
  default: ({ trees }) => <p>Baskets in all: {trees.reduce((sum, tree) => sum + tree.baskets, 0)}</p>,
}));

function Harvest() {
  const [trees, setTrees] = useState(null);
  useEffect(() => {
    fetch("/trees.json")
      .then((response) => response.json())
      .then(setTrees);
  }, []);
  if (!trees) return <p>Counting…</p>;
  return (
    <main>
      <h2>Drawn by React</h2>
      <ul>
        {trees.map((tree) => (
          <li key={tree.name}>
            {tree.name}: {tree.baskets}
          </li>
        ))}
      </ul>
      <Suspense fallback={<p>Counting…</p>}>
        <Total trees={trees} />
      </Suspense>
    </main>
  );
}

createRoot(document.getElementById("app")).render(<Harvest />);
