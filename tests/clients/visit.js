// Opens the address in its argument in Chromium, whatever its certificate, and waits until the page's title is "Done".
import { launch } from "./chromium.js";

const browser = await launch(["--disable-quic"], "localhost");
// Playwright would set headers of its own with a locale, and so change their order.
const context = await browser.newContext({ ignoreHTTPSErrors: true, locale: "" });
const page = await context.newPage();
await page.goto(process.argv[2]);
await page.waitForFunction("document.title === 'Done'");
await browser.close();
