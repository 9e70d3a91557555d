// Runs the copy benchmark in a headless browser. The page posts its results back, so no driver is
// attached that could keep the engine from optimising.
/** @import { AddressInfo } from "node:net" */
/** @import { Browser } from "../tools/programs.js" */
/** @import { Choices, Copies } from "./types.js" */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { bundle } from "./bundle.js";

const TFJS_WASM = "tfjs-backend-wasm-simd.wasm";
const TFJS_FILES = new URL("node_modules/@tensorflow/tfjs-backend-wasm/dist/", import.meta.url);
const TIMEOUT_MINUTES = 30;
/** An isolated page has a finer clock. */
const ISOLATED = {
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Embedder-Policy": "require-corp",
};

/** @param {Choices} choices */
const pageFor = (choices) => `<!doctype html><meta charset="utf-8"><script type="module">
  const result = await import("/page.js")
    .then((page) => page.run(${JSON.stringify(choices)}))
    .catch((error) => ({ error: String(error) }));
  fetch("/result", { method: "POST", body: JSON.stringify(result) });
</script>`;

/**
 * A server on loopback, which emits "result" with what the page posts.
 * @param {Choices} choices
 */
async function serve(choices) {
  /** @type {Record<string, [type: string, body: string | Buffer]>} */
  const files = {
    "/": ["text/html", pageFor(choices)],
    "/page.js": ["text/javascript", await bundle("page.js")],
    [`/${TFJS_WASM}`]: ["application/wasm", await readFile(new URL(TFJS_WASM, TFJS_FILES))],
  };
  const server = createServer(async (request, response) => {
    if (request.url === "/result") server.emit("result", await json(request));
    const file = files[String(request.url)];
    if (file) response.writeHead(200, { ...ISOLATED, "Content-Type": file[0] }).end(file[1]);
    else response.writeHead(404).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server;
}

/** @type {(browser: Browser, choices: Choices) => Promise<Copies & { version: string }>} */
export async function timeInBrowser({ program, options }, choices) {
  const server = await serve(choices);
  const { port } = /** @type {AddressInfo} */ (server.address());
  const profile = await mkdtemp(join(tmpdir(), "stridewise-bench-"));
  const args = [...(await options(profile, port)), `http://127.0.0.1:${port}/`];
  const browser = spawn(String(program), args, {
    stdio: "ignore",
    timeout: TIMEOUT_MINUTES * 60_000,
  });
  const ended = once(browser, "exit").then(() => [{ error: "it ended without a result" }]);
  try {
    const [result] = await Promise.race([once(server, "result"), ended]);
    if (result.error) throw new Error(`${program}: ${result.error}`);
    return result;
  } finally {
    browser.kill();
    await ended;
    server.close().closeAllConnections();
    // Its child processes may go on writing for a moment.
    await rm(profile, { recursive: true, force: true, maxRetries: 10 });
  }
}
