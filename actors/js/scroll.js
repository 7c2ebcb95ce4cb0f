/* exported scrollBox */

/**
 * Scrolls what holds the element, or else the page, and gives where that stands, as JSON.
 * @param {{ by?: [number, number], to?: [number | null, number | null], isAcross: boolean }} order
 * @param {Element} [element] With no distance and no place, it is brought into view.
 */
function scrollBox({ by, to, isAcross }, element) {
  const root = document.scrollingElement ?? document.documentElement;
  const room = (/** @type {Element} */ box) =>
    isAcross ? box.scrollWidth - box.clientWidth : box.scrollHeight - box.clientHeight;
  const scrolls = (/** @type {Element} */ box) =>
    room(box) > 1 && /auto|scroll/.test(getComputedStyle(box)[isAcross ? "overflowX" : "overflowY"]);
  const area = (/** @type {Element} */ box) => box.clientWidth * box.clientHeight;

  /** @type {any} */
  let box = element;
  while (box && box !== document.body && !scrolls(box))
    box = box.assignedSlot ?? box.parentElement ?? box.getRootNode().host;
  if (box === document.body) box = null;
  // Many applications keep the page still, and scroll a pane.
  if (!element && room(root) <= 1)
    box = [...document.querySelectorAll("body, body *")].filter(scrolls).sort((a, b) => area(b) - area(a))[0];
  box ??= root;

  if (by) box.scrollBy({ left: by[0], top: by[1], behavior: "instant" });
  else if (to) box.scrollTo({ left: to[0] ?? undefined, top: to[1] ?? undefined, behavior: "instant" });
  else element?.scrollIntoView({ block: "center", behavior: "instant" });
  const [x, y] = [box.scrollLeft, box.scrollTop].map(Math.round);
  return JSON.stringify({ x, y, room: Math.max(0, room(box)) });
}
