import { rest } from "./cycle_b.js";

export const letter = "a";
export const name = () => rest();
