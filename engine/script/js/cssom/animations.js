// Animations run on the page's clock, end, and fire their events. Nothing moves meanwhile.
// https://drafts.csswg.org/web-animations-1/#the-animation-interface

const host = require("../host");
const { EventTarget, defineHandlers } = require("../dom/event_target.js");
const { fireKind } = require("../dom/events.js");
const { expose } = require("../webidl.js");
const { KeyframeEffect, declarationsOf, spansOf, stateOf, timeline } = require("./effects.js");

/** Past this many animated elements, style starts no more. */
const MOST_ANIMATED = 2000;

/** Longer than any page is kept, and short enough for a timer. */
const LONGEST_WAIT = 2 ** 30;

/** @type {Map<Element, Set<Animation>>} Those that are under way, or that hold their last keyframe. */
const byTarget = new Map();

/** @type {WeakMap<Animation, (stage: "end" | "cancel") => void>} How one that style started tells its element. */
const announcers = new WeakMap();

function deferred() {
  const result = Promise.withResolvers();
  // Nobody need be waiting for an animation that is cancelled.
  result.promise.catch(() => {});
  return { ...result, isSettled: false };
}

class Animation extends EventTarget {
  id = "";
  /** @type {Input} */
  #effect = null;
  /** @type {number | null} Where it stands, unless it is running. */
  #holdTime = null;
  /** @type {number | null} Null unless it is running or has finished. */
  #startTime = null;
  #rate = 1;
  #timer = 0;
  #finished = deferred();

  /** @param {Input} [effect] */
  constructor(effect = null, ownTimeline = timeline) {
    super();
    this.timeline = ownTimeline;
    this.effect = effect;
  }

  get effect() {
    return this.#effect;
  }
  set effect(effect) {
    if (effect) Object.assign(stateOf(effect), { time: () => this.currentTime, changed: () => this.#update() });
    this.#place(false);
    this.#effect = effect ?? null;
    this.#update();
  }
  get startTime() {
    return this.#startTime;
  }
  set startTime(time) {
    [this.#holdTime, this.#startTime] = time == null ? [this.currentTime, null] : [null, +time];
    this.#update();
  }
  /** @returns {number | null} */
  get currentTime() {
    if (this.#holdTime !== null || this.#startTime === null) return this.#holdTime;
    const time = (host.now() - this.#startTime) * this.#rate;
    return this.#rate < 0 ? Math.max(time, 0) : Math.min(time, this.#end);
  }
  set currentTime(time) {
    if (time != null) this.#seek(+time, this.#startTime !== null);
  }
  get playbackRate() {
    return this.#rate;
  }
  set playbackRate(rate) {
    const time = this.currentTime;
    this.#rate = +rate;
    this.currentTime = time;
  }
  get playState() {
    if (this.currentTime === null) return "idle";
    return this.#startTime === null ? "paused" : this.#left > 0 ? "running" : "finished";
  }
  get pending() {
    return false;
  }
  get replaceState() {
    return "active";
  }
  get ready() {
    return Promise.resolve(this);
  }
  get finished() {
    return this.#finished.promise;
  }

  play() {
    const time = this.currentTime;
    const goesOn = time !== null && time >= 0 && time <= this.#end && this.#left > 0;
    this.#seek(goesOn ? time : this.#rate < 0 ? this.#finiteEnd() : 0, true);
  }
  pause() {
    this.#seek(this.currentTime ?? 0, false);
  }
  finish() {
    this.#seek(this.#rate < 0 ? 0 : this.#finiteEnd(), true);
    this.#conclude();
  }
  reverse() {
    this.playbackRate = -this.#rate;
    this.play();
  }
  cancel() {
    const state = this.playState;
    if (state === "idle") return;
    this.#finished.reject(new DOMException("The animation was cancelled.", "AbortError"));
    this.#finished = deferred();
    this.#holdTime = this.#startTime = null;
    this.#update();
    host.queueTask(() => {
      if (state !== "finished") announcers.get(this)?.("cancel");
      fireKind(this, "AnimationPlaybackEvent", "cancel", { timelineTime: host.now() });
    });
  }
  /** @param {number} rate */
  updatePlaybackRate(rate) {
    this.playbackRate = rate;
  }
  commitStyles() {
    const target = this.#effect?.target;
    if (!target) return;
    const progress =
      this.#effect.getComputedTiming().progress ?? (this.playState === "finished" ? +(this.#rate > 0) : null);
    for (const [name, value] of declarationsOf(this.#effect, progress)) host.setStyle(target, name, value, false);
  }
  persist() {}

  /** @returns {number} */
  get #end() {
    return this.#effect ? spansOf(this.#effect).endTime : 0;
  }

  /** How long it has yet to run. */
  get #left() {
    const time = this.currentTime ?? 0;
    return this.#rate === 0 ? Infinity : this.#rate < 0 ? time / -this.#rate : (this.#end - time) / this.#rate;
  }

  #finiteEnd() {
    if (this.#end === Infinity) throw new DOMException("The animation has no end.", "InvalidStateError");
    return this.#end;
  }

  /**
   * @param {number} time
   * @param {boolean} runs
   */
  #seek(time, runs) {
    this.#startTime = runs ? host.now() - time / (this.#rate || 1) : null;
    const isOver = this.#rate < 0 ? time <= 0 : time >= this.#end;
    this.#holdTime = runs && this.#rate !== 0 && !isOver ? null : time;
    this.#update();
  }

  #update() {
    host.cancelLater(this.#timer);
    const state = this.playState;
    if (state !== "finished" && this.#finished.isSettled) this.#finished = deferred();
    if (/running|finished/.test(state) && !this.#finished.isSettled && this.#left < LONGEST_WAIT) {
      this.#timer = host.later(() => this.finish(), Math.ceil(Math.max(this.#left, 0)));
    }
    this.#place(state !== "idle" && (state !== "finished" || this.#effect?.getComputedTiming().progress != null));
  }

  #conclude() {
    if (this.#finished.isSettled) return;
    host.cancelLater(this.#timer);
    this.#finished.isSettled = true;
    this.#finished.resolve(this);
    host.queueTask(() => {
      announcers.get(this)?.("end");
      fireKind(this, "AnimationPlaybackEvent", "finish", { currentTime: this.currentTime, timelineTime: host.now() });
    });
  }

  /** @param {boolean} isRelevant */
  #place(isRelevant) {
    const target = this.#effect?.target;
    if (!target) return;
    const others = byTarget.get(target) ?? new Set();
    if (isRelevant) others.add(this);
    else others.delete(this);
    if (others.size > 0) byTarget.set(target, others);
    else byTarget.delete(target);
    if (!announcers.has(this)) holdKeyframes(target, others);
  }
}

/**
 * Lets the animations that have finished, and fill forwards, decide the element's style.
 * @param {Element} target
 * @param {Set<Animation>} animations
 */
function holdKeyframes(target, animations) {
  const held = new Map();
  for (const animation of [...animations].reverse()) {
    if (animation.playState !== "finished" || animation.effect.pseudoElement) continue;
    const own = declarationsOf(animation.effect).filter(([name]) => !held.has(name));
    // One that later ones have wholly replaced is let go.
    if (own.length === 0) animations.delete(animation);
    own.forEach(([name, value]) => held.set(name, value));
  }
  const css = [...held].reduce((css, [name, value]) => host.blockSet(css, name, value, false) ?? css, "");
  host.setAnimatedStyle(target, css || null);
}

class CSSAnimation extends Animation {}
class CSSTransition extends Animation {}

/**
 * Starts or cancels what a change of style has.
 * @param {ReturnType<typeof host.takeMotion>[number]} change
 */
function followStyle({ element, name, isTransition, timing }) {
  const key = isTransition ? "transitionProperty" : "animationName";
  for (const earlier of byTarget.get(element) ?? []) if (Reflect.get(earlier, key) === name) earlier.cancel();
  if (!timing || byTarget.size >= MOST_ANIMATED) return;
  const [delay, duration, iterations] = timing;
  const effect = new KeyframeEffect(element, null, { delay, duration, iterations: Math.max(iterations, 0) });
  const animation = Object.assign(new (isTransition ? CSSTransition : CSSAnimation)(effect), { [key]: name });
  const announce = (/** @type {string} */ stage) => {
    const elapsedTime = stage === "end" ? (duration && duration * iterations) / 1000 : 0;
    const init = { bubbles: true, elapsedTime, propertyName: name, animationName: name };
    if (!element.isConnected) return;
    if (isTransition) fireKind(element, "TransitionEvent", `transition${stage}`, init);
    else fireKind(element, "AnimationEvent", `animation${stage}`, init);
  };
  announcers.set(animation, announce);
  if (isTransition) host.queueTask(() => announce("run"));
  const start = () => animation.playState !== "idle" && announce("start");
  if (delay > 0) host.later(start, Math.min(delay, LONGEST_WAIT));
  else host.queueTask(start);
  animation.play();
}

/**
 * @param {Node} scope
 * @param {(target: Element) => boolean} isWanted
 */
function animationsIn(scope, isWanted) {
  const { startMotion, watchMotion } = require("./frame.js");
  watchMotion(scope);
  startMotion();
  return [...byTarget].flatMap(([target, animations]) => (isWanted(target) ? [...animations] : []));
}

/** @type {Members<Element>} */
const ElementMembers = {
  /**
   * @param {Input} keyframes
   * @param {Input} [options]
   */
  animate(keyframes, options) {
    const animation = new Animation(new KeyframeEffect(this, keyframes, options));
    animation.id = `${options?.id ?? ""}`;
    animation.play();
    return animation;
  },

  /** @param {Input} [options] */
  getAnimations(options) {
    return animationsIn(this, (target) => (options?.subtree ? this.contains(target) : target === this));
  },
};

/** @type {Members<Document>} */
const DocumentOrShadowRoot = {
  getAnimations() {
    return animationsIn(this, (target) => target.getRootNode() === this);
  },
};

defineHandlers(Animation, "cancel finish remove");
expose(Animation, CSSAnimation, CSSTransition);
module.exports = { Animation, CSSAnimation, CSSTransition, DocumentOrShadowRoot, Element: ElementMembers, followStyle };
