/* exported handle */

/**
 * What Chrome's input events cannot do to an element by themselves.
 * @this {any}
 * @param {string} verb
 * @param {any[]} list
 */
function handle(verb, ...list) {
  const element = this;
  /** How long an element may take to come to rest and be uncovered. */
  const PATIENCE = 500;

  const frame = () => new Promise((resolve) => (requestAnimationFrame(resolve), setTimeout(resolve, 50)));

  /** @param {any} node */
  function lineage(node) {
    const nodes = [];
    for (; node; node = node.assignedSlot ?? node.parentNode ?? node.host) nodes.push(node);
    return nodes;
  }

  /** @param {Element} node */
  function boxesOf(node) {
    const contents = document.createRange();
    contents.selectNodeContents(node);
    return [...node.getClientRects(), ...contents.getClientRects()]
      .filter((box) => box.width > 1 && box.height > 1)
      .slice(0, 4);
  }

  /** A point in the viewport at which a click reaches the element, or else what is in its way. */
  function findPoint() {
    const stands = [element, ...(element.labels ?? [])];
    let cover;
    for (const { left, top, right, bottom } of stands.flatMap(boxesOf)) {
      const [x0, y0, x1, y1] = [
        Math.max(left, 0),
        Math.max(top, 0),
        Math.min(right, innerWidth),
        Math.min(bottom, innerHeight),
      ];
      for (const [across, down] of x0 < x1 && y0 < y1
        ? [
            [0.5, 0.5],
            [0.15, 0.15],
            [0.85, 0.85],
          ]
        : []) {
        const [x, y] = [x0 + (x1 - x0) * across, y0 + (y1 - y0) * down];
        const hit = element.getRootNode().elementFromPoint(x, y);
        // Text in a slot is hit as its host.
        const isHost = hit && lineage(element).some((node) => node instanceof ShadowRoot && node.host === hit);
        if (isHost || lineage(hit).some((node) => stands.includes(node))) return { x, y };
        cover ??= hit;
      }
    }
    return { cover: cover ? `<${cover.localName}${cover.id ? ` id="${cover.id}"` : ""}>` : "" };
  }

  /** @param {[name: string, type: string, base64: string][]} files */
  function transferOf(files) {
    const transfer = new DataTransfer();
    for (const [name, type, base64] of files) {
      const text = atob(base64);
      const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
      transfer.items.add(new File([bytes], name, { type }));
    }
    return transfer;
  }

  /** @param {string[]} types */
  const announce = (...types) =>
    types.forEach((type) => element.dispatchEvent(new Event(type, { bubbles: true, composed: type === "input" })));

  /** @type {Record<string, (...list: any[]) => unknown>} */
  const verbs = {
    async aim() {
      // Chrome finds the frame under a point by what was last drawn.
      if (window !== top) await frame().then(frame);
      const isMoving = () =>
        lineage(element).some((node) =>
          node.getAnimations?.().some((/** @type {Animation} */ it) => it.playState === "running"),
        );
      const place = () => JSON.stringify(element.getBoundingClientRect());
      for (let [end, before] = [performance.now() + PATIENCE, ""]; ; await frame()) {
        const [found, isLate, isAtRest] = [findPoint(), performance.now() > end, !isMoving() || before === place()];
        if (isLate || ("x" in found && isAtRest)) return found;
        if (!("x" in found)) element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
        before = place();
      }
    },

    focus: () => element.focus(),

    /** True if it takes typing. What does not, such as a date, is given its value. */
    selectAll(/** @type {string} */ text) {
      element.focus();
      if (element.localName === "input" && !/^(email|number|password|search|tel|text|url)$/.test(element.type)) {
        Reflect.set(HTMLInputElement.prototype, "value", text, element);
        announce("input", "change");
        return false;
      }
      if (element.select) element.select();
      else getSelection()?.selectAllChildren(element);
      return true;
    },

    /** Keys go to the end of what a field holds. */
    turnTo() {
      if (element.getRootNode().activeElement === element) return;
      element.focus();
      getSelection()?.modify(
        "move",
        "forward",
        element.select || element.isContentEditable ? "documentboundary" : "character",
      );
    },

    /** With `isExact`, no others stay chosen. Otherwise, in a list of several, each joins or leaves those that are. */
    choose(/** @type {boolean} */ isExact, /** @type {HTMLOptionElement[]} */ ...options) {
      element.focus();
      if (isExact) element.selectedIndex = -1;
      for (const option of options) option.selected = !element.multiple || !option.selected;
      announce("input", "change");
    },

    attach(files) {
      if (files.length === 0) return announce("cancel");
      element.files = transferOf(files).files;
      announce("input", "change");
    },

    /** True if the page took it. */
    drop(files, /** @type {[string, string][]} */ data) {
      const [dataTransfer, { x, y, width, height }] = [transferOf(files), element.getBoundingClientRect()];
      for (const [type, text] of data) dataTransfer.setData(type, text);
      const init = {
        bubbles: true,
        cancelable: true,
        composed: true,
        clientX: x + width / 2,
        clientY: y + height / 2,
        dataTransfer,
      };
      const send = (/** @type {string} */ type) => element.dispatchEvent(new DragEvent(type, init));
      send("dragenter");
      const isTaken = !send("dragover");
      send(isTaken ? "drop" : "dragleave");
      return isTaken;
    },

    announce,
    blur: () => element.blur(),
    isChecked: () => element.checked,
    submit: () => (element.form ?? element.closest("form"))?.requestSubmit(),
    settle: (order) => Reflect.get(globalThis, Symbol.for("gleaner.settle"))?.(order),
  };
  return verbs[verb](...list);
}
