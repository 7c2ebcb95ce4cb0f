import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";
import { HEADINGS, announce, fetchTrees, total, weight } from "./orchard.js";

const Tree = ({ tree }) => (
  <tr>
    <td>
      <a href={`/trees/${tree.id}`}>{tree.name}</a>
    </td>
    <td>{tree.row}</td>
    <td>{tree.baskets}</td>
    <td>{weight(tree)}</td>
  </tr>
);

function Harvest() {
  const [trees, setTrees] = useState(null);
  useEffect(() => {
    if (trees) announce();
    else fetchTrees().then(setTrees);
  }, [trees]);
  if (!trees) return <p>Counting…</p>;
  return (
    <main>
      <table>
        <tbody>
          <tr>
            {HEADINGS.map((name) => (
              <th key={name}>{name}</th>
            ))}
          </tr>
          {trees.map((tree) => (
            <Tree key={tree.id} tree={tree} />
          ))}
        </tbody>
      </table>
      <p>{total(trees)}</p>
    </main>
  );
}

createRoot(document.getElementById("app")).render(<Harvest />);
