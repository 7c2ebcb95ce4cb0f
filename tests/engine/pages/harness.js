// Runs a page's tests in turn once it has loaded, and writes what failed into #report.

const tests = [];

Object.assign(window, {
  test: (name, body) => tests.push([name, body]),
  pause: (milliseconds = 0) => new Promise((resolve) => setTimeout(resolve, milliseconds)),
  next: (target, type) => new Promise((resolve) => target.addEventListener(type, resolve, { once: true })),

  /** A new element in the document, with this markup inside. */
  fixture: (html = "") => Object.assign(document.body.appendChild(document.createElement("div")), { innerHTML: html }),

  same(actual, expected) {
    const [got, wanted] = [actual, expected].map((value) => JSON.stringify(value));
    if (got !== wanted) throw new Error(`expected ${wanted}, got ${got}`);
  },

  throws(name, body) {
    try {
      body();
    } catch (error) {
      return window.same(error.name, name);
    }
    throw new Error(`expected ${name} from ${body}`);
  },
});

addEventListener("load", async () => {
  const failures = [];
  for (const [name, body] of tests) {
    try {
      await body();
    } catch (error) {
      failures.push(`${name}: ${error}`);
    }
  }
  const textContent = tests.length === 0 ? "No test ran" : failures.join("\n") || `All passed: ${tests.length}`;
  document.body.append(Object.assign(document.createElement("pre"), { id: "report", textContent }));
});
