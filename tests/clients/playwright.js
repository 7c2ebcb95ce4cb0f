// Runs one errand in the Chromium on PATH, then prints the page's text and local storage as JSON.
// Usage: node playwright.js '{"load": FILE, "url": URL, "steps": [[METHOD, ARGUMENT...]...], "save": FILE}'
// A step is a method of Playwright's Page. `load` and `save` name storage states, and are optional.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];
const folders = process.env.PATH.split(delimiter);
const executablePath = NAMES.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
if (!executablePath) throw new Error(`This test needs one of ${NAMES.join(", ")} on PATH. scripts/test installs it.`);

const { load, url, steps = [], save } = JSON.parse(process.argv[2]);
const onlyLoopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1";
const browser = await chromium.launch({ executablePath, args: [onlyLoopback] });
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
