// The files of an input, and what is dragged or pasted. https://html.spec.whatwg.org/#the-datatransfer-interface

const host = require("../host");
const { FileList, fileList } = require("../file.js");
const { expose } = require("../webidl.js");

/** @type {WeakMap<object, globalThis.FileList>} */
const chosen = new WeakMap();

/** @type {Members<HTMLInputElement>} */
const HTMLInputElement = {
  get files() {
    if (host.controlType(this) !== "file") return null;
    // A reset, a new type or an empty value has emptied the list.
    if (!chosen.has(this) || (chosen.get(this)?.length && !host.value(this))) chosen.set(this, fileList([]));
    return chosen.get(this);
  },
  set files(/** @type {Input} */ files) {
    if (files != null && !(files instanceof FileList)) throw new TypeError("The value is not a FileList.");
    if (files == null || host.controlType(this) !== "file") return;
    chosen.set(this, /** @type {Input} */ (files));
    host.storeValue(this, files.length > 0 ? `C:\\fakepath\\${files.item(0).name}` : null);
  },

  showPicker() {
    if (!host.isActedOn()) throw new DOMException("A picker needs a person's action.", "NotAllowedError");
    if (host.controlType(this) === "file") host.openChooser(this);
  },
};

class DataTransferItem {
  /** @type {string | File} */
  #data;
  #type = "";

  /**
   * @param {string | File} data
   * @param {string} type
   */
  constructor(data, type) {
    [this.#data, this.#type] = [data, type];
  }

  get kind() {
    return typeof this.#data === "string" ? "string" : "file";
  }
  get type() {
    return this.#type;
  }
  getAsFile() {
    return typeof this.#data === "string" ? null : this.#data;
  }
  /** @param {((text: unknown) => void) | null} callback */
  getAsString(callback) {
    if (callback && this.kind === "string") host.queueTask(() => callback(this.#data));
  }

  /** @param {DataTransferItem} item */
  static textOf = (item) => item.#data;
}

const { textOf } = DataTransferItem;
Reflect.deleteProperty(DataTransferItem, "textOf");

/** @extends {Array<DataTransferItem>} */
class DataTransferItemList extends Array {
  static [Symbol.species] = Array;

  /** @param {Input} data */
  add(data, type = data.type) {
    return this[this.push(new DataTransferItem(data, `${type}`.toLowerCase())) - 1];
  }
  /** @param {number} index */
  remove(index) {
    this.splice(index, 1);
  }
  clear() {
    this.length = 0;
  }
}

const toType = (format = "") =>
  `${format}`
    .toLowerCase()
    .replace(/^text$/, "text/plain")
    .replace(/^url$/, "text/uri-list");

class DataTransfer {
  #items = new DataTransferItemList();
  dropEffect = "none";
  effectAllowed = "none";

  get items() {
    return this.#items;
  }
  get files() {
    return fileList(this.#items.flatMap((item) => item.getAsFile() ?? []));
  }
  get types() {
    return [...new Set(this.#items.map((item) => (item.kind === "file" ? "Files" : item.type)))];
  }

  /** @param {string} format */
  getData(format) {
    const found = this.#items.find((item) => item.kind === "string" && item.type === toType(format));
    return found ? textOf(found) : "";
  }
  /** @param {string} format */
  setData(format, data = "") {
    this.clearData(format);
    this.#items.add(`${data}`, toType(format));
  }
  /** @param {string} [format] */
  clearData(format = undefined) {
    const kept = this.#items.filter((item) => item.kind === "file" || (format && item.type !== toType(format)));
    this.#items.splice(0, Infinity, ...kept);
  }
  setDragImage() {}
}

expose(DataTransfer, DataTransferItem, DataTransferItemList);
module.exports = { DataTransfer, DataTransferItem, DataTransferItemList, HTMLInputElement };
