/* exported traverse */

/** @param {number} distance */
function traverse(distance) {
  history.go(distance);
  return "null";
}
