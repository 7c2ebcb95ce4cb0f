// A canvas on which nothing is ever drawn, and no WebGL. https://html.spec.whatwg.org/#the-canvas-element

const host = require("../host");
const { EventTarget } = require("../dom/event_target.js");
const { attributes, expose, perObject } = require("../webidl.js");

/** One transparent pixel. */
const BLANK_PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAAC0lEQVR4nGNgAAIAAAUAAXpeqz8AAAAASUVORK5CYII=";

const PATH_METHODS = "arc arcTo bezierCurveTo closePath ellipse lineTo moveTo quadraticCurveTo rect roundRect";
const DRAWING_METHODS = `beginPath clearRect clip drawFocusIfNeeded drawImage fill fillRect fillText putImageData
  resetTransform rotate scale setTransform stroke strokeRect strokeText transform translate`;

/** The drawing state, as it is at first. */
const PEN = {
  direction: "ltr",
  fillStyle: "#000000",
  filter: "none",
  font: "10px sans-serif",
  globalAlpha: 1,
  globalCompositeOperation: "source-over",
  imageSmoothingEnabled: true,
  imageSmoothingQuality: "low",
  letterSpacing: "0px",
  lineCap: "butt",
  lineDashOffset: 0,
  lineJoin: "miter",
  lineWidth: 1,
  miterLimit: 10,
  shadowBlur: 0,
  shadowColor: "rgba(0, 0, 0, 0)",
  shadowOffsetX: 0,
  shadowOffsetY: 0,
  strokeStyle: "#000000",
  textAlign: "start",
  textBaseline: "alphabetic",
  wordSpacing: "0px",
};

/**
 * Gives a class methods that would only have changed pixels.
 * @param {Function} Class
 * @param {string} names
 */
function drawsNothing({ prototype }, names) {
  for (const name of names.split(/\s+/)) prototype[name] = { [name]() {} }[name];
}

class CanvasGradient {}
class CanvasPattern {}
class Path2D {}
class TextMetrics {}

class ImageData {
  colorSpace = "srgb";

  /** @param {Input[]} list A width and a height, after the pixels if there are any. */
  constructor(...list) {
    const given = typeof list[0] === "object" ? list.shift() : null;
    this.width = Math.abs(list[0] | 0);
    this.height = Math.abs((list[1] ?? given?.length / 4 / this.width) | 0);
    if (!this.width || !this.height) throw new DOMException("The image has no area.", "IndexSizeError");
    this.data = given ?? new Uint8ClampedArray(this.width * this.height * 4);
  }
}

/** The state in force is the last. */
const pensOf = perObject(() => /** @type {Record<string, Input>[]} */ ([{ ...PEN, dashes: [] }]));
const penOf = (/** @type {object} */ context) => pensOf(context)[pensOf(context).length - 1];

class CanvasRenderingContext2D {
  #canvas;

  /** @param {object} canvas */
  constructor(canvas) {
    this.#canvas = canvas;
  }

  get canvas() {
    return this.#canvas;
  }
  save() {
    pensOf(this).push({ ...penOf(this) });
  }
  restore() {
    if (pensOf(this).length > 1) pensOf(this).pop();
  }
  reset() {
    pensOf(this).splice(0, Infinity, { ...PEN, dashes: [] });
  }
  getLineDash() {
    return [...penOf(this).dashes];
  }
  /** @param {number[]} dashes */
  setLineDash(dashes) {
    penOf(this).dashes = [...dashes];
  }
  getTransform() {
    return new (host.global("DOMMatrix"))();
  }
  getContextAttributes() {
    return { alpha: true, colorSpace: "srgb", desynchronized: false, willReadFrequently: false };
  }

  /**
   * Letters are as wide as they are taken to be in elements.
   * @param {Input} text
   */
  measureText(text) {
    const size = +(/([\d.]+)px/.exec(penOf(this).font)?.[1] ?? 10);
    const [width, ascent, descent] = [`${text}`.length * size * 0.4, size * 0.8, size * 0.2];
    return Object.assign(new TextMetrics(), {
      width,
      actualBoundingBoxLeft: 0,
      actualBoundingBoxRight: width,
      actualBoundingBoxAscent: ascent,
      actualBoundingBoxDescent: descent,
      fontBoundingBoxAscent: ascent,
      fontBoundingBoxDescent: descent,
    });
  }

  /** @param {Input} width */
  createImageData(width, height = width.height) {
    return new ImageData(width.width ?? width, height);
  }
  /** @param {number[]} rectangle */
  getImageData(...rectangle) {
    return new ImageData(rectangle[2], rectangle[3]);
  }
}

Object.assign(CanvasRenderingContext2D.prototype, {
  createConicGradient: () => new CanvasGradient(),
  createLinearGradient: () => new CanvasGradient(),
  createRadialGradient: () => new CanvasGradient(),
  createPattern: () => new CanvasPattern(),
  isContextLost: () => false,
  isPointInPath: () => false,
  isPointInStroke: () => false,
});
attributes(
  CanvasRenderingContext2D.prototype,
  Object.keys(PEN),
  (context, name) => penOf(context)[name],
  (context, name, value) => (penOf(context)[name] = value),
);

const contextOf = perObject((canvas) => new CanvasRenderingContext2D(canvas));

function blankImage() {
  const bytes = Uint8Array.from(globalThis.atob(BLANK_PNG), (byte) => byte.charCodeAt(0));
  return new (host.global("Blob"))([bytes], { type: "image/png" });
}

/** @type {Members<HTMLCanvasElement>} */
const HTMLCanvasElement = {
  /** @param {string} kind */
  getContext(kind) {
    return kind === "2d" ? contextOf(this) : null;
  },
  toDataURL() {
    return this.width && this.height ? `data:image/png;base64,${BLANK_PNG}` : "data:,";
  },
  /** @param {(blob: Blob) => void} callback */
  toBlob(callback) {
    host.queueTask(() => callback(blankImage()));
  },
};

class ImageBitmap {
  constructor(width = 0, height = 0) {
    this.width = width;
    this.height = height;
  }

  close() {
    this.width = this.height = 0;
  }
}

/**
 * Nothing is decoded, so a file gives one pixel.
 * @param {Input} source
 * @param {Input[]} list A rectangle to crop to, or options, or both.
 */
async function createImageBitmap(source, ...list) {
  const [width, height] = list.length >= 4 ? list.slice(2, 4).map(Math.abs) : [source.width ?? 1, source.height ?? 1];
  const options = list[list.length >= 4 ? 4 : 0];
  return new ImageBitmap(options?.resizeWidth ?? width, options?.resizeHeight ?? height);
}

class OffscreenCanvas extends EventTarget {
  constructor(width = 0, height = 0) {
    super();
    this.width = width;
    this.height = height;
  }

  /** @param {string} kind */
  getContext(kind) {
    return kind === "2d" ? contextOf(this) : null;
  }
  transferToImageBitmap() {
    return new ImageBitmap(this.width, this.height);
  }
  async convertToBlob() {
    return blankImage();
  }
}

drawsNothing(CanvasGradient, "addColorStop");
drawsNothing(CanvasPattern, "setTransform");
drawsNothing(CanvasRenderingContext2D, `${PATH_METHODS} ${DRAWING_METHODS}`);
drawsNothing(Path2D, `${PATH_METHODS} addPath`);

const classes = {
  CanvasGradient,
  CanvasPattern,
  CanvasRenderingContext2D,
  ImageBitmap,
  ImageData,
  OffscreenCanvas,
  Path2D,
  TextMetrics,
};
expose(...Object.values(classes));
module.exports = {
  HTMLCanvasElement,
  OffscreenCanvasRenderingContext2D: CanvasRenderingContext2D,
  createImageBitmap,
  ...classes,
};
