// https://developer.chrome.com/docs/extensions/reference/api/alarms

const host = require("../host");
const { ExtensionEvent, asynchronous, fire } = require("./channel.js");
const { kept } = require("./kept.js");

const MINUTE = 60_000;
/** The longest delay that a timer takes, and the shortest period. */
const [LONGEST, SHORTEST] = [2 ** 31 - 1, 100];

/** @typedef {{ name: string, scheduledTime: number, periodInMinutes?: number }} Alarm */

/** @type {Map<string, { alarm: Alarm, timer: number }>} */
const pending = new Map();
const onAlarm = new ExtensionEvent();
const [stored, restored] = [kept("alarms"), Promise.withResolvers()];

const getAll = () => [...pending.values()].map(({ alarm }) => alarm);
const save = () => stored.update(getAll).catch(() => {});

/** Sets those of the last run again. It is for when the listeners are in place, as overdue ones ring at once. */
const restoreAlarms = () =>
  stored
    .get()
    .then((list) => list.forEach(schedule))
    .then(restored.resolve, restored.resolve);

/** @param {Alarm} alarm */
function schedule(alarm) {
  const delay = Math.max(0, alarm.scheduledTime - Date.now());
  const ring = () => {
    if (delay > LONGEST) return schedule(alarm);
    pending.delete(alarm.name);
    const period = alarm.periodInMinutes;
    if (period) schedule({ ...alarm, scheduledTime: Date.now() + Math.max(period * MINUTE, SHORTEST) });
    fire(onAlarm, alarm);
    // One that is overdue rings at the next start, which does no harm if its period is short.
    if (!period || period >= 1) save();
  };
  pending.set(alarm.name, { alarm, timer: host.later(ring, Math.min(delay, LONGEST)) });
}

function clear(name = "") {
  host.cancelLater(pending.get(name)?.timer ?? 0);
  return pending.delete(name);
}

/**
 * @template T
 * @param {() => T} body
 */
async function change(body) {
  await restored.promise;
  const result = body();
  await save();
  return result;
}

/** @param {Input[]} list The name may be left out. */
function create(list) {
  const [name, { when, delayInMinutes, periodInMinutes }] = [list.length > 1 ? (list[0] ?? "") : "", list.at(-1)];
  clear(name);
  schedule({
    name,
    scheduledTime: when ?? Date.now() + (delayInMinutes ?? periodInMinutes ?? 0) * MINUTE,
    periodInMinutes,
  });
}

const alarms = {
  onAlarm,
  ...asynchronous({
    create: (...list) => change(() => create(list)),
    get: (name = "") => restored.promise.then(() => pending.get(name)?.alarm),
    getAll: () => restored.promise.then(getAll),
    clear: (name) => change(() => clear(name)),
    clearAll: () => change(() => [...pending.keys()].every(clear)),
  }),
};

module.exports = { alarms, restoreAlarms };
