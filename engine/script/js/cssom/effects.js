// What an animation changes, and for how long. https://drafts.csswg.org/web-animations-1/#the-keyframeeffect-interface

const host = require("../host");
const { expose, refuseConstruction } = require("../webidl.js");

/** @typedef {Record<string, Input>} Keyframe */

const TIMING = {
  delay: 0,
  direction: "normal",
  duration: "auto",
  easing: "linear",
  endDelay: 0,
  fill: "auto",
  iterationStart: 0,
  iterations: 1,
};

const isSetting = (/** @type {string} */ key) => /^(offset|computedOffset|easing|composite)$/.test(key);

/** @type {WeakMap<object, { timing: Record<string, Input>, keyframes: Keyframe[], time: () => number | null, changed: () => void }>} */
const states = new WeakMap();

/** @param {object} effect */
function stateOf(effect) {
  const state = states.get(effect);
  if (!state) throw new TypeError("The value is not an AnimationEffect.");
  return state;
}

/**
 * A list of keyframes, from one or from a list of values for each property.
 * @param {Input} given
 * @returns {Keyframe[]}
 */
function toKeyframes(given) {
  const spaced = (/** @type {number} */ index, /** @type {number} */ count) => (count > 1 ? index / (count - 1) : 1);
  if (given == null) return [];
  if (given[Symbol.iterator]) {
    return [...given].map((frame, index, { length }) => ({
      offset: null,
      ...frame,
      computedOffset: frame?.offset ?? spaced(index, length),
    }));
  }
  /** @type {Map<number, Keyframe>} */
  const frames = new Map();
  for (const key of Object.keys(given).filter((key) => !isSetting(key))) {
    [given[key]].flat().forEach((value, index, { length }) => {
      const computedOffset = spaced(index, length);
      frames.set(computedOffset, { offset: null, computedOffset, ...frames.get(computedOffset), [key]: value });
    });
  }
  return [...frames.values()].sort((first, second) => first.computedOffset - second.computedOffset);
}

/** @param {object} effect */
function spansOf(effect) {
  const { timing } = stateOf(effect);
  const duration = +timing.duration || 0;
  const activeDuration = duration && +timing.iterations && duration * timing.iterations;
  return { duration, activeDuration, endTime: Math.max(+timing.delay + activeDuration + +timing.endDelay, 0) };
}

class AnimationEffect {
  constructor() {
    if (new.target === AnimationEffect) refuseConstruction();
    states.set(this, { timing: { ...TIMING }, keyframes: [], time: () => null, changed() {} });
  }

  getTiming() {
    return { ...stateOf(this).timing };
  }

  /** @param {Input} [changes] */
  updateTiming(changes) {
    const { timing, changed } = stateOf(this);
    const given = Object.keys(TIMING).filter((key) => changes?.[key] !== undefined);
    const next = { ...timing, ...Object.fromEntries(given.map((key) => [key, changes[key]])) };
    if (
      (next.duration !== "auto" && !(next.duration >= 0)) ||
      !(next.iterations >= 0) ||
      !Number.isFinite(next.delay - next.endDelay)
    ) {
      throw new TypeError("The timing is out of range.");
    }
    Object.assign(timing, next);
    changed();
  }

  /** @returns {Record<string, Input>} */
  getComputedTiming() {
    const { timing, time } = stateOf(this);
    const [{ duration, activeDuration, endTime }, localTime] = [spansOf(this), time()];
    const elapsed = (localTime ?? NaN) - timing.delay;
    const hasEnded = elapsed >= activeDuration;
    const isFilled = timing.fill === "both" || timing.fill === (hasEnded ? "forwards" : "backwards");
    const laps = hasEnded ? +timing.iterations : Math.max(elapsed, 0) / (duration || Infinity);
    const lap = Math.max(hasEnded ? Math.ceil(laps) - 1 : Math.floor(laps), 0);
    const isReversed = /reverse/.test(timing.direction) !== (/alternate/.test(timing.direction) && lap % 2 === 1);
    const isInEffect = localTime !== null && (isFilled || (elapsed >= 0 && !hasEnded));
    const progress = isInEffect ? (isReversed ? 1 - (laps - lap) : laps - lap) : null;
    const fill = timing.fill === "auto" ? "none" : timing.fill;
    return {
      ...timing,
      fill,
      duration,
      activeDuration,
      endTime,
      localTime,
      progress,
      currentIteration: isInEffect ? lap : null,
    };
  }
}

class KeyframeEffect extends AnimationEffect {
  composite = "replace";

  /**
   * @param {Element | null} target
   * @param {Input} keyframes
   * @param {Input} [options]
   */
  constructor(target, keyframes, options = undefined) {
    super();
    this.target = target;
    this.pseudoElement = options?.pseudoElement ?? null;
    this.updateTiming(typeof options === "object" ? options : { duration: options });
    this.setKeyframes(keyframes);
  }

  getKeyframes() {
    return stateOf(this).keyframes.map((frame) => ({ easing: "linear", composite: "auto", ...frame }));
  }
  /** @param {Input} keyframes */
  setKeyframes(keyframes) {
    stateOf(this).keyframes = toKeyframes(keyframes);
    stateOf(this).changed();
  }
}

/**
 * The declarations of the end that an effect is nearer to. Nothing is interpolated.
 * @param {AnimationEffect} effect
 * @returns {Pair[]}
 */
function declarationsOf(effect, progress = effect.getComputedTiming().progress) {
  const { propertyName } = require("./declarations.js");
  const frames = stateOf(effect).keyframes.filter(
    (frame) => progress !== null && frame.computedOffset === Math.round(progress),
  );
  return frames.flatMap(Object.entries).flatMap(([key, value]) => {
    const name = key.startsWith("--") ? key : !isSetting(key) && propertyName(key);
    return name ? [/** @type {Pair} */ ([name, `${value}`])] : [];
  });
}

class AnimationTimeline {
  get currentTime() {
    return host.now();
  }
}

class DocumentTimeline extends AnimationTimeline {}

const timeline = new DocumentTimeline();

const Document = {
  get timeline() {
    return timeline;
  },
};

expose(AnimationEffect, AnimationTimeline, DocumentTimeline, KeyframeEffect);
module.exports = {
  AnimationEffect,
  AnimationTimeline,
  Document,
  DocumentTimeline,
  KeyframeEffect,
  declarationsOf,
  spansOf,
  stateOf,
  timeline,
};
