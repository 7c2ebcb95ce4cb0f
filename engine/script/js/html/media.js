// Sound and video, as in a browser that knows no format. https://html.spec.whatwg.org/#media-elements

const host = require("../host");
const { EventTarget, defineHandlers, fire } = require("../dom/event_target.js");
const { attributes, expose, perObject } = require("../webidl.js");

class TimeRanges {
  get length() {
    return 0;
  }
  start() {
    throw new DOMException("There are no ranges.", "IndexSizeError");
  }
  end() {
    this.start();
  }
}

class TextTrack extends EventTarget {
  id = "";
  mode = "hidden";
  /** @type {object[]} */
  cues = [];
  /** @type {object[]} */
  activeCues = [];

  constructor(kind = "subtitles", label = "", language = "") {
    super();
    Object.assign(this, { kind, label, language });
  }

  /** @param {object} cue */
  addCue(cue) {
    this.cues.push(cue);
  }
  /** @param {object} cue */
  removeCue(cue) {
    this.cues = this.cues.filter((own) => own !== cue);
  }
}

class TextTrackList extends EventTarget {
  length = 0;

  /** @param {string} id */
  getTrackById(id) {
    return Array.from(/** @type {Input} */ (this)).find((track) => track.id === id) ?? null;
  }
}
Object.assign(TextTrackList.prototype, { [Symbol.iterator]: Array.prototype.values });

class VTTCue extends EventTarget {
  id = "";

  constructor(startTime = 0, endTime = 0, text = "") {
    super();
    Object.assign(this, { startTime, endTime, text });
  }
}

/** @type {Record<string, unknown>} */
const IDLE = { paused: true, ended: false, seeking: false, readyState: 0, networkState: 0, duration: NaN, error: null };

/** What a page can set, each with the event that tells of a change. */
const SETTINGS = {
  currentTime: [0],
  defaultPlaybackRate: [1, "ratechange"],
  muted: [false, "volumechange"],
  playbackRate: [1, "ratechange"],
  srcObject: [null],
  volume: [1, "volumechange"],
};

const settingsOf = perObject((media) => /** @type {Record<string, unknown>} */ ({ muted: media.defaultMuted }));
const tracksOf = perObject(() => new TextTrackList());
const trackOf = perObject(({ kind, label, srclang }) => new TextTrack(kind, label, srclang));

/** @type {Members<HTMLMediaElement>} */
const HTMLMediaElement = {
  get currentSrc() {
    return this.src;
  },
  get textTracks() {
    return tracksOf(this);
  },
  /** @param {string[]} list */
  addTextTrack(...list) {
    const track = new TextTrack(...list);
    Array.prototype.push.call(tracksOf(this), track);
    return track;
  },
  canPlayType: () => "",
  load() {},
  pause() {},
  // A refusal would be an error on each page that does not expect one.
  async play() {},
};

attributes(HTMLMediaElement, Object.keys(IDLE), (_, name) => IDLE[name]);
attributes(HTMLMediaElement, ["buffered", "played", "seekable"], () => new TimeRanges());
attributes(
  HTMLMediaElement,
  Object.keys(SETTINGS),
  (media, name) => settingsOf(media)[name] ?? Reflect.get(SETTINGS, name)[0],
  (media, name, value) => {
    const [before, event] = [media[name], Reflect.get(SETTINGS, name)[1]];
    settingsOf(media)[name] = typeof before === "number" ? +value : typeof before === "boolean" ? !!value : value;
    if (event && media[name] !== before) host.queueTask(() => fire(media, event));
  },
);

const HTMLVideoElement = {};
attributes(HTMLVideoElement, ["videoWidth", "videoHeight"], () => 0);

const HTMLTrackElement = {};
attributes(HTMLTrackElement, ["track"], trackOf);

defineHandlers(TextTrack, "cuechange");
defineHandlers(TextTrackList, "addtrack change removetrack");
expose(TextTrack, TextTrackList, TimeRanges, VTTCue);
module.exports = { HTMLMediaElement, HTMLTrackElement, HTMLVideoElement, TextTrack, TextTrackList, TimeRanges, VTTCue };
