// Building tables by their rows and cells. https://html.spec.whatwg.org/#tables

/** @type {(list: ArrayLike<Element> | undefined, element: Element) => number} */
const indexIn = (list, element) => Array.prototype.indexOf.call(list ?? [], element);

/** @type {(near: Element, tag: string) => Element} */
const create = (near, tag) => near.ownerDocument.createElement(tag);

/**
 * Puts a new element before the one at `index`, or for -1 after the last.
 * @param {ArrayLike<Element>} list
 * @param {number} index
 * @param {Element} element
 * @param {() => Element} emptyParent Gives the parent for a list that is empty.
 */
function insertAt(list, index, element, emptyParent) {
  if (index < -1 || index > list.length) throw new DOMException("The index is out of range.", "IndexSizeError");
  const next = list[index] ?? null;
  return ((next ?? list[list.length - 1])?.parentNode ?? emptyParent()).insertBefore(element, next);
}

/**
 * The section of a table's last row, in the usual case that this can be told without listing them all.
 * @param {HTMLTableElement} table
 */
function lastBodyWithRows(table) {
  const last = table.lastElementChild;
  const isSimple = table.childElementCount < 8 && !table.tFoot && last?.localName === "tbody";
  return isSimple && last.lastElementChild?.localName === "tr" ? last : null;
}

/**
 * @param {ArrayLike<Element>} list
 * @param {number} index
 */
function deleteAt(list, index) {
  if (index < -1 || index >= list.length) throw new DOMException("The index is out of range.", "IndexSizeError");
  list[index === -1 ? list.length - 1 : index]?.remove();
}

/** @type {Members<HTMLTableElement>} */
const HTMLTableElement = {
  insertRow(index = -1) {
    const body = index === -1 ? lastBodyWithRows(this) : null;
    if (body) return body.appendChild(create(this, "tr"));
    return insertAt(
      this.rows,
      index,
      create(this, "tr"),
      () => this.tBodies[this.tBodies.length - 1] ?? this.createTBody(),
    );
  },

  deleteRow(index = 0) {
    deleteAt(this.rows, index);
  },
  createCaption() {
    return this.caption ?? this.insertBefore(create(this, "caption"), this.firstChild);
  },
  createTHead() {
    return this.tHead ?? this.insertBefore(create(this, "thead"), this.querySelector(":scope > :is(tbody, tfoot, tr)"));
  },
  createTBody() {
    return this.insertBefore(create(this, "tbody"), this.tFoot);
  },
  createTFoot() {
    return this.tFoot ?? this.appendChild(create(this, "tfoot"));
  },
};

/** @type {Members<HTMLTableSectionElement>} */
const HTMLTableSectionElement = {
  insertRow(index = -1) {
    if (index === -1) return this.appendChild(create(this, "tr"));
    return insertAt(this.rows, index, create(this, "tr"), () => this);
  },
  deleteRow(index = 0) {
    deleteAt(this.rows, index);
  },
};

/** @type {Members<HTMLTableRowElement>} */
const HTMLTableRowElement = {
  get rowIndex() {
    return indexIn(this.closest("table")?.rows, this);
  },
  get sectionRowIndex() {
    return indexIn(/** @type {Input} */ (this.parentNode)?.rows, this);
  },
  insertCell(index = -1) {
    return insertAt(this.cells, index, create(this, "td"), () => this);
  },
  deleteCell(index = 0) {
    deleteAt(this.cells, index);
  },
};

/** @type {Members<HTMLTableCellElement>} */
const HTMLTableCellElement = {
  get cellIndex() {
    return indexIn(/** @type {Input} */ (this.parentNode)?.cells, this);
  },
};

module.exports = { HTMLTableCellElement, HTMLTableElement, HTMLTableRowElement, HTMLTableSectionElement };
