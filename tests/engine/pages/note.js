/* global log */
log.push(document.currentScript.src.split("?")[1]);
