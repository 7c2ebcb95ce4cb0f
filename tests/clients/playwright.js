// Runs one errand in the Chromium on PATH, then prints the page's text and local storage as JSON.
// Usage: node playwright.js '{"load": FILE, "url": URL, "steps": [[METHOD, ARGUMENT...]...], "save": FILE}'
// A step is a method of Playwright's Page. `load` and `save` name storage states, and are optional.
import { launch } from "./chromium.js";

const { load, url, steps = [], save } = JSON.parse(process.argv[2]);
const browser = await launch();
try {
  const context = await browser.newContext({ storageState: load });
  context.setDefaultTimeout(120_000);
  const page = await context.newPage();
  await page.goto(url);
  for (const [method, ...list] of steps) await page[method](...list);
  const [text, storage] = [await page.textContent("body"), await page.evaluate("({ ...localStorage })")];
  if (save) await context.storageState({ path: save });
  console.log(JSON.stringify({ text, storage }));
} finally {
  await browser.close();
}
