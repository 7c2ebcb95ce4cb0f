// The commands of `execCommand` that change text. None formats it. https://w3c.github.io/editing/docs/execCommand/

const host = require("../host");
const { fireKind } = require("../dom/events.js");
const { editorOf, isEditable, isTextField } = require("./editing.js");

/** Each with the `inputType` of its edit. */
const EDITS = new Map([
  ["delete", "deleteContentBackward"],
  ["forwarddelete", "deleteContentForward"],
  ["inserthtml", "insertHTML"],
  ["insertlinebreak", "insertLineBreak"],
  ["insertparagraph", "insertParagraph"],
  ["inserttext", "insertText"],
]);

const isSupported = (/** @type {string} */ command) => command === "selectall" || EDITS.has(command);

/**
 * The field that has the focus, or else the editing host of the selection.
 * @param {Document} page
 * @returns {Input}
 */
function editedIn(page) {
  const [focused, anchor] = [host.focused(), page.getSelection()?.anchorNode];
  if (focused?.ownerDocument === page && isTextField(focused)) return isEditable(focused) ? focused : null;
  let element = anchor?.nodeType === 1 ? /** @type {HTMLElement} */ (anchor) : (anchor?.parentElement ?? focused);
  while (element?.isContentEditable && element.parentElement?.isContentEditable) element = element.parentElement;
  return element?.isContentEditable ? element : null;
}

/**
 * @param {Selection | null} selection
 * @param {string} html
 */
function insertMarkup(selection, html) {
  if (!selection?.rangeCount) return false;
  const range = selection.getRangeAt(0);
  const holder = globalThis.document.createElement("template");
  holder.innerHTML = html;
  range.deleteContents();
  range.insertNode(holder.content);
  range.collapse(false);
  return true;
}

/** @type {Members<Document>} */
const Document = {
  /**
   * @param {Input} name
   * @param {Input[]} rest Whether to show an interface, and the command's value.
   */
  execCommand(name, ...rest) {
    const [command, element, data] = [`${name}`.toLowerCase(), editedIn(this), `${rest[1] ?? ""}`];
    if (command === "selectall") {
      if (element) editorOf(element)?.selectAll(element);
      else this.getSelection()?.selectAllChildren(this.body ?? this);
      return true;
    }
    const inputType = EDITS.get(command);
    if (!inputType || !element) return false;
    const isMarkup = inputType === "insertHTML" && !isTextField(element);
    const text = /^insert(Text|HTML)$/.test(inputType) ? data : "";
    if (isMarkup ? insertMarkup(this.getSelection(), data) : editorOf(element)?.edit(element, inputType, text, false)) {
      fireKind(element, "InputEvent", "input", { bubbles: true, composed: true, inputType, data: text || null });
    }
    return true;
  },
  /** @param {Input} name */
  queryCommandSupported: (name) => isSupported(`${name}`.toLowerCase()),
  /** @param {Input} name */
  queryCommandEnabled(name) {
    const command = `${name}`.toLowerCase();
    return command === "selectall" || (EDITS.has(command) && !!editedIn(this));
  },
  queryCommandIndeterm: () => false,
  queryCommandState: () => false,
  queryCommandValue: () => "",
};

module.exports = { Document };
