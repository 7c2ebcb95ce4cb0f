// What the three applications share. Each shows the trees in a table, and their total.

export const HEADINGS = ["Tree", "Row", "Baskets", "Weight"];

export const fetchTrees = async () => (await fetch("trees.json")).json();

export const total = (trees) => `Baskets in all: ${trees.reduce((sum, tree) => sum + tree.baskets, 0)}.`;

export const weight = (tree) => `${(tree.baskets * 8.4).toFixed(1)} kg`;

// For clients that can only wait for a selector.
export const announce = () => document.body.setAttribute("class", "ready");
