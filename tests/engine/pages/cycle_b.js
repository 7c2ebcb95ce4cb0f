import { letter } from "./cycle_a.js";

export const rest = () => `${letter} b ${new URL(import.meta.url).pathname}`;
