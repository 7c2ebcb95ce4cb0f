// Opening, upgrading and deleting databases, which last as long as the page. Its frames and workers share them.
// https://w3c.github.io/IndexedDB/#factory-interface

const host = require("../host");
const { expose } = require("../webidl.js");
const { Connection } = require("./connection.js");
const { demand, facade, takeState, toUnsigned } = require("./facade.js");
const { IDBVersionChangeEvent, Request, fireThrough } = require("./idb_request.js");
const { compareKeys, requireKey } = require("./key.js");
const { Transaction } = require("./transaction.js");

/**
 * @typedef {object} Database
 * @property {string} name
 * @property {number} version 0 while the database does not exist.
 * @property {Map<string, InstanceType<typeof import("./records.js").Store>>} stores
 * @property {Set<InstanceType<typeof Connection>>} connections
 * @property {(() => void)[]} queue Requests to open or delete it. The first is under way.
 * @property {(() => void) | null} onClose
 *
 * @typedef {InstanceType<typeof Request>} Pending
 */

class IDBFactory {
  /** @type {Map<string, Database>} */
  #databases = takeState();

  /** @param {Input} name */
  open(name, version = undefined) {
    demand(arguments.length > 0, "TypeError", "Not enough arguments.");
    const wanted = version === undefined ? undefined : toUnsigned(version, Number.MAX_SAFE_INTEGER);
    demand(wanted !== 0, "TypeError", "The version must not be 0.");
    return this.#enqueue(`${name}`, (database, request) => open(database, request, wanted ?? (database.version || 1)));
  }

  /** @param {Input} name */
  deleteDatabase(name) {
    demand(arguments.length > 0, "TypeError", "Not enough arguments.");
    return this.#enqueue(`${name}`, remove);
  }

  async databases() {
    await new Promise((resolve) => host.queueTask(() => resolve(null)));
    return [...this.#databases.values()].flatMap(({ name, version }) => (version > 0 ? [{ name, version }] : []));
  }

  /**
   * @param {Input} first
   * @param {Input} second
   */
  cmp(first, second) {
    demand(arguments.length > 1, "TypeError", "Not enough arguments.");
    return compareKeys(requireKey(first), requireKey(second));
  }

  /**
   * @param {string} name
   * @param {(database: Database, request: Pending) => void} serve
   */
  #enqueue(name, serve) {
    /** @type {Database} */
    const blank = { name, version: 0, stores: new Map(), connections: new Set(), queue: [], onClose: null };
    const [database, request] = [this.#databases.get(name) ?? blank, new Request(null, null)];
    this.#databases.set(name, database);
    if (database.queue.push(() => host.queueTask(() => serve(database, request))) === 1) database.queue[0]();
    return request.face;
  }
}

/** @param {Database} database */
function serveNext({ queue }) {
  queue.shift();
  queue[0]?.();
}

/**
 * @param {Database} database
 * @param {Pending} request
 * @param {number} version
 */
function open(database, request, version) {
  if (version > database.version)
    return whenAlone(database, request, version, () => upgrade(database, request, version));
  if (version === database.version) request.succeed(new Connection(database).face);
  else request.fail(new DOMException(`The database is already at version ${database.version}.`, "VersionError"));
  serveNext(database);
}

/**
 * @param {Database} database
 * @param {Pending} request
 */
function remove(database, request) {
  whenAlone(database, request, null, () => {
    const oldVersion = database.version;
    Object.assign(database, { version: 0, stores: new Map() });
    request.isDone = true;
    request.fire(new IDBVersionChangeEvent("success", { oldVersion, newVersion: null }));
    serveNext(database);
  });
}

/**
 * Asks the database's connections to close, and goes on when they have.
 * @param {Database} database
 * @param {Pending} request
 * @param {number | null} newVersion
 * @param {() => void} proceed
 */
function whenAlone(database, request, newVersion, proceed) {
  const versions = { oldVersion: database.version, newVersion };
  for (const connection of [...database.connections]) {
    if (!connection.isClosing) fireThrough(connection.face, [], new IDBVersionChangeEvent("versionchange", versions));
  }
  if ([...database.connections].some((connection) => !connection.isClosing)) {
    request.fire(new IDBVersionChangeEvent("blocked", versions));
  }
  database.onClose = () => {
    if (database.connections.size > 0) return;
    database.onClose = null;
    host.queueTask(proceed);
  };
  database.onClose();
}

/**
 * https://w3c.github.io/IndexedDB/#upgrade-a-database
 * @param {Database} database
 * @param {Pending} request
 * @param {number} newVersion
 */
function upgrade(database, request, newVersion) {
  const [connection, oldVersion] = [new Connection(database), database.version];
  const transaction = (connection.upgrade = new Transaction(connection, database.stores, "versionchange"));
  database.version = connection.version = newVersion;
  transaction.journal.push(() => (database.version = connection.version = oldVersion));
  transaction.onEnd = (isCommitted) => {
    request.transaction = null;
    if (!isCommitted) connection.close();
    host.queueTask(() => {
      if (connection.isClosing) request.fail(new DOMException("The upgrade was aborted.", "AbortError"));
      else request.succeed(connection.face);
      serveNext(database);
    });
  };
  Object.assign(request, { isDone: true, result: connection.face, transaction: transaction.face });
  transaction.lend(() => request.fire(new IDBVersionChangeEvent("upgradeneeded", { oldVersion, newVersion })));
}

expose(IDBFactory);
const databases = host.shared(`databases of ${host.origin()}`, () => new Map());
module.exports = { IDBFactory, indexedDB: facade(IDBFactory, databases) };
