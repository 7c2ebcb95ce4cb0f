// Writes small WebAssembly modules. Every number and length here is below 128, and so is one byte.

const SECTIONS = { types: 1, imports: 2, functions: 3, tables: 4, memories: 5, globals: 6, exports: 7, start: 8 };
const sized = (bytes) => [bytes.length, ...bytes];
const encode = (item) => (typeof item === "string" ? sized(new TextEncoder().encode(item)) : item);
const list = (items) => [items.length, ...items.flatMap((item) => item.flatMap(encode))];

/** Each section is a list of items, each of bytes and names. `code` has each function's instructions. */
window.assemble = ({ code, ...sections }) => {
  const bytes = [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
  for (const [name, id] of Object.entries(SECTIONS)) {
    if (name in sections) bytes.push(id, ...sized(name === "start" ? [sections.start] : list(sections[name])));
  }
  return new Uint8Array([...bytes, 10, ...sized(list(code.map((body) => sized([0, ...body, 0x0b]))))]);
};
