// https://developer.chrome.com/docs/extensions/reference/api/alarms

const host = require("../host");
const { ExtensionEvent, asynchronous, fire } = require("./channel.js");

const MINUTE = 60_000;
/** The longest delay that a timer takes, and the shortest period. */
const [LONGEST, SHORTEST] = [2 ** 31 - 1, 100];

/** @typedef {{ name: string, scheduledTime: number, periodInMinutes?: number }} Alarm */

/** @type {Map<string, { alarm: Alarm, timer: number }>} */
const pending = new Map();
const onAlarm = new ExtensionEvent();

/** @param {Alarm} alarm */
function schedule(alarm) {
  const delay = Math.max(0, alarm.scheduledTime - Date.now());
  const ring = () => {
    if (delay > LONGEST) return schedule(alarm);
    pending.delete(alarm.name);
    const period = alarm.periodInMinutes;
    if (period) schedule({ ...alarm, scheduledTime: Date.now() + Math.max(period * MINUTE, SHORTEST) });
    fire(onAlarm, alarm);
  };
  pending.set(alarm.name, { alarm, timer: host.later(ring, Math.min(delay, LONGEST)) });
}

function clear(name = "") {
  host.cancelLater(pending.get(name)?.timer ?? 0);
  return pending.delete(name);
}

const alarms = {
  onAlarm,
  ...asynchronous({
    create(...list) {
      const [name, { when, delayInMinutes, periodInMinutes }] = [list.length > 1 ? (list[0] ?? "") : "", list.at(-1)];
      clear(name);
      schedule({
        name,
        scheduledTime: when ?? Date.now() + (delayInMinutes ?? periodInMinutes ?? 0) * MINUTE,
        periodInMinutes,
      });
    },
    get: (name = "") => pending.get(name)?.alarm,
    getAll: () => [...pending.values()].map(({ alarm }) => alarm),
    clear,
    clearAll: () => [...pending.keys()].every(clear),
  }),
};

module.exports = { alarms };
