// The parts of a browser's own window that old scripts ask about. https://html.spec.whatwg.org/#browser-interface-elements

const { expose } = require("../webidl.js");

class BarProp {
  get visible() {
    return true;
  }
}

/** The standard says that these do nothing. */
class External {
  AddSearchProvider() {}
  IsSearchProviderInstalled() {}
}

expose(BarProp, External);
module.exports = {
  BarProp,
  external: new External(),
  locationbar: new BarProp(),
  menubar: new BarProp(),
  personalbar: new BarProp(),
  scrollbars: new BarProp(),
  statusbar: new BarProp(),
  toolbar: new BarProp(),
};
