// Opens pages in a headless browser. A page posts its result back, so any browser will do.
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { temporaryFolder } from "./shell.js";

const TYPES = { ".html": "text/html", ".js": "text/javascript" };
const PAGE_TIMEOUT_MS = 90_000;

/** Shows each page that the server names, in a frame. */
const DRIVER = `<!doctype html><iframe></iframe><script type="module">
  for (;;) document.querySelector("iframe").src = await (await fetch("/next", { method: "POST" })).text();
</script>`;

/** Serves `folder` on loopback to a new browser. `visit` gives what a page posts to /result. */
export async function openBrowser({ program, options }, folder) {
  const events = new EventEmitter();
  let headers = {};
  let idle = once(events, "next");

  const server = createServer(async (request, response) => {
    // A request for another host names it in full.
    if (!request.url.startsWith("/")) return response.writeHead(403).end();
    const { pathname } = new URL(request.url, "http://127.0.0.1");
    if (pathname === "/") return response.setHeader("content-type", "text/html").end(DRIVER);
    if (pathname === "/next") return events.emit("next", response);
    if (pathname === "/result") {
      events.emit("result", JSON.parse(Buffer.concat(await request.toArray())));
      return response.end();
    }
    const body = await readFile(join(folder, pathname)).catch(() => null);
    if (!body) return response.writeHead(404).end();
    const type = TYPES[extname(pathname)];
    response.writeHead(200, { ...headers, "content-type": type, "cache-control": "no-store" });
    response.end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  const origin = `http://127.0.0.1:${port}`;

  const args = [...(await options(temporaryFolder(), port)), origin];
  const browser = spawn(program, args, { stdio: ["ignore", "ignore", "pipe"] });
  let log = "";
  browser.stderr.on("data", (text) => {
    log += text;
  });
  const ended = once(browser, "exit");

  async function show(page) {
    const [response] = await idle;
    idle = once(events, "next");
    response.end(page);
    return (await once(events, "result"))[0];
  }

  return {
    origin,
    async visit(page, pageHeaders = {}) {
      headers = pageHeaders;
      const failure = Promise.race([ended, once(AbortSignal.timeout(PAGE_TIMEOUT_MS), "abort")]);
      const result = await Promise.race([show(page), failure.then(() => undefined)]);
      if (result === undefined) throw new Error(`${page} gave no result in ${program}\n${log}`);
      return result;
    },
    async close() {
      browser.kill();
      await ended;
      browser.stderr.destroy();
      server.closeAllConnections();
      server.close();
    },
  };
}
