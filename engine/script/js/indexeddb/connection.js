// https://w3c.github.io/IndexedDB/#database-interface

const { EventTarget, defineHandlers } = require("../dom/event_target.js");
const { sortedStringList } = require("../html/string_list.js");
const { expose } = require("../webidl.js");
const { demand, facade, present, takeState } = require("./facade.js");
const { checkKeyPath, toKeyPath } = require("./key.js");
const { Store, setName } = require("./records.js");
const { Transaction } = require("./transaction.js");

class Connection {
  isClosing = false;
  /** @type {Set<object>} */
  transactions = new Set();
  /** @type {InstanceType<typeof Transaction> | null} */
  upgrade = null;

  /** @param {import("./factory.js").Database} database */
  constructor(database) {
    this.database = database;
    this.version = database.version;
    this.stores = database.stores;
    /** @type {IDBDatabase} */
    this.face = facade(IDBDatabase, this);
    database.connections.add(this);
  }

  close() {
    this.isClosing = true;
    this.closeIfIdle();
  }

  closeIfIdle() {
    if (!this.isClosing || this.transactions.size > 0 || !this.database.connections.delete(this)) return;
    // It does not see what later upgrades do.
    this.stores = new Map(this.stores);
    this.database.onClose?.();
  }

  activeUpgrade() {
    const upgrade = present(this.upgrade, "InvalidStateError", "The database is not being upgraded.");
    upgrade.checkActive();
    return upgrade;
  }
}

class IDBDatabase extends EventTarget {
  /** @type {Connection} */
  #connection = takeState();

  get name() {
    return this.#connection.database.name;
  }
  get version() {
    return this.#connection.version;
  }
  get objectStoreNames() {
    return sortedStringList(this.#connection.stores.keys());
  }

  /**
   * @param {Input} storeNames
   * @param {Input} [options]
   */
  transaction(storeNames, mode = "readonly", options = undefined) {
    const connection = this.#connection;
    const [names, durability] = [[toKeyPath(storeNames)].flat(), `${options?.durability ?? "default"}`];
    demand(/^(default|strict|relaxed)$/.test(durability), "TypeError", `"${durability}" is not a durability.`);
    demand(!connection.upgrade, "InvalidStateError", "The database is being upgraded.");
    demand(!connection.isClosing, "InvalidStateError", "The database connection is closing.");
    const scope = new Map(names.map((name) => [name, this.#storeNamed(name)]));
    demand(scope.size > 0, "InvalidAccessError", "A transaction needs a store.");
    demand(/^read(only|write)$/.test(mode), "TypeError", `"${mode}" is not a mode.`);
    return new Transaction(connection, scope, `${mode}`, durability).face;
  }

  close() {
    this.#connection.close();
  }

  /**
   * @param {Input} name
   * @param {Input} [options]
   */
  createObjectStore(name, options = undefined) {
    const keyPath = options?.keyPath == null ? null : toKeyPath(options.keyPath);
    const store = new Store(`${name}`, keyPath, !!options?.autoIncrement);
    const upgrade = this.#connection.activeUpgrade();
    if (keyPath !== null) checkKeyPath(keyPath);
    demand(!upgrade.scope.has(store.name), "ConstraintError", `"${store.name}" is taken.`);
    const canHoldKey = keyPath !== "" && !Array.isArray(keyPath);
    demand(canHoldKey || !store.autoIncrement, "InvalidAccessError", "The key path cannot hold a generated key.");
    setName(upgrade.journal, upgrade.scope, store, store.name);
    return upgrade.handleOf(store);
  }

  /** @param {Input} name */
  deleteObjectStore(name) {
    const { journal, scope } = this.#connection.activeUpgrade();
    setName(journal, scope, this.#storeNamed(`${name}`), null);
  }

  /** @param {string} name */
  #storeNamed(name) {
    return present(this.#connection.stores.get(name), "NotFoundError", `The database has no store named "${name}".`);
  }
}

defineHandlers(IDBDatabase, "abort close error versionchange");
expose(IDBDatabase);
module.exports = { Connection, IDBDatabase };
