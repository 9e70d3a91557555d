// One headless Chromium for a test file, showing the site that `make site` wrote.
import assert from "node:assert/strict";
import { after } from "node:test";
import { chromium } from "playwright-core";
import { BROWSERS } from "../../tools/programs.js";
import { OFFLINE } from "./offline.js";

export { OFFLINE };

const UNWANTED_FEATURES = [
  // Chromium builds these for each test's window, at about the cost of loading the playground.
  "WebUIOmniboxPopup,WebUIOmniboxAimPopup",
  // This list replaces Playwright's own, which turns off what uses the network or upsets its control.
  "AimEnabled,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,Translate",
  "AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,HttpsUpgrades,PaintHolding",
];

const browser = await chromium.launch({
  executablePath: BROWSERS.Chromium.program,
  args: [`--disable-features=${UNWANTED_FEATURES}`],
});
after(() => browser.close());

/** Opens a page for one test, which fails if the page throws, logs an error or uses the network. */
export async function visit(t, address = "", options = {}) {
  const url = address.startsWith("http") ? address : OFFLINE + address;
  const context = await browser.newContext({
    viewport: { width: 1280, height: 720 },
    offline: url.startsWith("file:"),
    reducedMotion: "reduce",
    ...options,
  });
  const page = await context.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("request", (request) => {
    if (/^http/.test(request.url()) && new URL(request.url()).origin !== new URL(url).origin)
      faults.push(request.url());
  });
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(url);
  return page;
}

export const codeLink = (script) => `#code=${encodeURIComponent(script)}`;

/** Waits until something that matches `selector` has this text. */
export async function sees(page, selector, hasText) {
  try {
    await page.locator(selector, { hasText }).first().waitFor({ timeout: 20_000 });
  } catch {
    assert.fail(`${selector} should show ${hasText}, and shows: ${await textsOf(page, selector)}`);
  }
}

export const textsOf = (page, selector) => page.locator(selector).allTextContents();

export const cell = (page, tensor, index) =>
  page.locator(`[data-tensor="${tensor}"] [data-index="${index}"]`);

/** The editor's text, which must be short enough for all of it to be drawn. */
const scriptOf = () =>
  Array.from(document.querySelectorAll(".cm-line"), (line) => {
    const text = line.cloneNode(true);
    for (const widget of text.querySelectorAll("[contenteditable=false]")) widget.remove();
    return text.textContent;
  }).join("\n");

/** Waits until the editor holds exactly this script. */
export async function holds(page, script) {
  for (let tries = 0; tries < 200 && (await page.evaluate(scriptOf)) !== script; tries++)
    await page.waitForTimeout(50);
  assert.equal(await page.evaluate(scriptOf), script);
}

/** Drops a file on the page. `content` is text or bytes. */
export function drop(page, name, content) {
  return page.evaluate(
    ([name, bytes]) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
      document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    },
    [name, [...Buffer.from(content)]],
  );
}

/** Another tab of the same browser. */
export async function openTab(page, fragment = "") {
  const tab = await page.context().newPage();
  await tab.goto(OFFLINE + fragment);
  return tab;
}

export async function replaceScript(page, script) {
  await page.getByRole("textbox", { name: "Python script" }).focus();
  await page.keyboard.press("ControlOrMeta+A");
  await page.keyboard.insertText(script);
}
