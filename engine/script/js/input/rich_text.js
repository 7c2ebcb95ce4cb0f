// Edits to `contenteditable`. Editors read them back from the tree, so blocks and text nodes are kept where they can be.

const BLOCK = "p, div, li, ul, ol, h1, h2, h3, h4, h5, h6, pre, blockquote";

/** @typedef {[node: Input, offset: number]} Point */

const isText = (/** @type {Input} */ node) => node?.nodeName === "#text";
const isBlock = (/** @type {Input} */ node) => !!node?.matches?.(BLOCK);

/** The children that text can go into. */
const partsOf = (/** @type {Input} */ node) =>
  [...node.childNodes].filter((/** @type {Input} */ own) =>
    isText(own) ? /[^ \t\n]/.test(own.data) : own.isContentEditable && (own.firstChild || isBlock(own)),
  );

/**
 * @param {Point} start
 * @param {Point} [end]
 */
function select(start, end = start) {
  const page = start[0].ownerDocument;
  const range = page.createRange();
  range.setStart(...start);
  range.setEnd(...end);
  page.getSelection().removeAllRanges();
  page.getSelection().addRange(range);
  return range;
}

/** @param {Element} editor */
function selectAll(editor) {
  select([editor, 0], [editor, editor.childNodes.length]);
}

/**
 * Puts the caret after the last text, or into the last block if that is empty.
 * @param {Input} editor
 */
function placeCaret(editor) {
  let node = editor;
  for (let last; (last = partsOf(node).at(-1));) node = last;
  return select([node, isText(node) ? node.length : 0]);
}

/**
 * Takes away all but the first text node or empty block, and what is around it. Gives that, selected.
 * @param {Input} editor
 */
function clear(editor) {
  for (let node = editor; ;) {
    if (isText(node)) return select([node, 0], [node, node.length]);
    const [first] = partsOf(node);
    for (const other of [...node.childNodes]) if (other !== first) other.remove();
    if (!first) return select([node, 0]);
    node = first;
  }
}

/**
 * Makes an edit at the selection. False if there was nothing to do.
 * @param {Input} editor
 * @param {string} inputType
 * @param {string} data
 * @param {boolean} replacesAll
 */
function edit(editor, inputType, data, replacesAll) {
  const selection = editor.ownerDocument.getSelection();
  const own = selection.rangeCount && editor.contains(selection.anchorNode) ? selection.getRangeAt(0) : null;
  const isAll = own?.startContainer === editor && own.startOffset === 0 && own.endOffset === editor.childNodes.length;
  const range = replacesAll || isAll ? clear(editor) : (own ?? placeCaret(editor));
  if (range.collapsed && inputType.startsWith("delete") && !widen(range, inputType.endsWith("Backward"))) {
    if (!replacesAll) return inputType.endsWith("Backward") && joinToPrevious(editor, range);
  }
  /** @type {Point} */
  let caret = [range.startContainer, range.startOffset];
  if (!range.collapsed) range.deleteContents();
  const lines = inputType === "insertParagraph" ? ["", ""] : data.split(/\r?\n/);
  for (const [index, line] of lines.entries()) {
    if (index > 0) caret = splitBlock(editor, caret);
    if (line) caret = insert(caret, line);
  }
  if (inputType === "insertLineBreak") caret = insertBreak(caret);
  select(propOpen(editor, caret));
  return true;
}

/**
 * Takes in the character beside a caret, if its text node has one.
 * @param {Input} range
 * @param {boolean} isBackward
 */
function widen(range, isBackward) {
  const { startContainer: node, startOffset: offset } = range;
  if (!isText(node)) return false;
  const character = isBackward ? /.$/su.exec(node.data.slice(0, offset)) : /^./su.exec(node.data.slice(offset));
  if (character && isBackward) range.setStart(node, offset - character[0].length);
  else if (character) range.setEnd(node, offset + character[0].length);
  return !!character;
}

/**
 * Joins a block to the one before it, if the caret is at its start.
 * @param {Input} editor
 * @param {Range} caret
 */
function joinToPrevious(editor, caret) {
  const [block, before] = [blockAround(editor, caret.startContainer), caret.cloneRange()];
  const previous = block.previousSibling?.data?.trim() ? null : block.previousElementSibling;
  before.setStart(block, 0);
  if (block === editor || !isBlock(previous) || `${before}`) return false;
  const { startContainer, startOffset } = placeCaret(previous);
  if (block.textContent) blockAround(editor, startContainer).append(...block.childNodes);
  block.remove();
  select([startContainer, startOffset]);
  return true;
}

/**
 * @param {Point} caret
 * @param {string} text
 * @returns {Point}
 */
function insert([node, offset], text) {
  if (isText(node)) {
    node.insertData(offset, text);
    return [node, offset + text.length];
  }
  const [next, fresh] = [node.childNodes[offset], node.ownerDocument.createTextNode(text)];
  if (next?.localName === "br" && !next.nextSibling) next.replaceWith(fresh);
  else node.insertBefore(fresh, next ?? null);
  return [fresh, text.length];
}

/**
 * @param {Point} caret
 * @returns {Point}
 */
function insertBreak(caret) {
  const lineBreak = caret[0].ownerDocument.createElement("br");
  select(caret).insertNode(lineBreak);
  return [lineBreak.parentNode, [...lineBreak.parentNode.childNodes].indexOf(lineBreak) + 1];
}

/**
 * Moves what follows the caret in its block into a new one.
 * @param {Input} editor
 * @param {Point} caret
 * @returns {Point}
 */
function splitBlock(editor, caret) {
  const block = blockAround(editor, caret[0]);
  const next = editor.ownerDocument.createElement(block === editor ? "div" : block.localName);
  const rest = select(caret, [block, block.childNodes.length]).extractContents();
  if (rest.textContent) next.append(rest);
  propOpen(editor, caret);
  if (block === editor) editor.append(next);
  else block.after(next);
  return [next, 0];
}

/**
 * @param {Input} editor
 * @param {Input} node
 */
function blockAround(editor, node) {
  while (node !== editor && node.parentNode && !isBlock(node)) node = node.parentNode;
  return node;
}

/**
 * A block without text holds a `<br>`, as in a browser.
 * @param {Input} editor
 * @param {Point} caret
 * @returns {Point}
 */
function propOpen(editor, caret) {
  const block = blockAround(editor, caret[0]);
  if (block.textContent || block.querySelector("br, img")) return caret;
  block.replaceChildren(editor.ownerDocument.createElement("br"));
  return [block, 0];
}

module.exports = { edit, placeCaret, selectAll };
