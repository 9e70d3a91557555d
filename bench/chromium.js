// Runs the copy benchmark in headless Chromium. Nothing is served: requests are answered in place.
/** @import { Row } from "./types.js" */
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";
import { bundle } from "./bundle.js";

const TFJS_FILES = new URL("node_modules/@tensorflow/tfjs-backend-wasm/dist", import.meta.url);
/** An isolated page has a finer clock. */
const ISOLATED = {
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Embedder-Policy": "require-corp",
};

/** The browser that CHROMIUM names, or the first on PATH. */
export function findChromium() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const paths = names.flatMap((name) => folders.map((folder) => join(folder, name)));
  return process.env.CHROMIUM ?? paths.find((path) => existsSync(path));
}

/** @type {(executablePath: string) => Promise<{ version: string, rows: Row[] }>} */
export async function timeInChromium(executablePath) {
  const script = await bundle("page.js");
  const browser = await chromium.launch({ executablePath });
  try {
    const page = await browser.newPage();
    await page.route("**/*", (route) => {
      const { pathname } = new URL(route.request().url());
      if (pathname.endsWith(".wasm")) {
        return route.fulfill({ path: join(fileURLToPath(TFJS_FILES), pathname) });
      }
      if (pathname === "/page.js") {
        return route.fulfill({ body: script, contentType: "text/javascript" });
      }
      return route.fulfill({ body: "", contentType: "text/html", headers: ISOLATED });
    });
    await page.goto("http://localhost/");
    const rows = await page.evaluate('import("/page.js").then((page) => page.run())');
    return { version: browser.version().split(".")[0], rows: /** @type {Row[]} */ (rows) };
  } finally {
    await browser.close();
  }
}
