// Serves the playground on loopback, built anew at each load: node serve.js [PORT]
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { extname } from "node:path";
import { buildPage } from "./bundle.js";
import { demoFiles } from "./demo-files.js";

const HOST = "127.0.0.1";
const USUAL_PORT = 8000;
/** @type {Record<string, string>} */
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };

const asked = process.argv[2];
if (asked !== undefined && !(/^\d+$/.test(asked) && Number(asked) < 65536)) {
  console.error(`PORT must be a number from 0 to 65535, not "${asked}".`);
  process.exit(1);
}

const server = createServer(async (request, response) => {
  /** @type {(status: number, type: string, body: string) => void} */
  const send = (status, type, body) => {
    response.writeHead(status, {
      "content-type": `${type}; charset=utf-8`,
      "cache-control": "no-store",
    });
    response.end(body);
  };
  const path = (request.url ?? "").replace(/^\/|\?.*/g, "").replace(/\/$/, "/index.html");
  if (path === "demo") return void response.writeHead(302, { location: "/demo/" }).end();
  const file = demoFiles().get(path);
  if (file) return send(200, TYPES[extname(file)], readFileSync(file, "utf8"));
  if (!/^\/(index\.html)?(\?|$)/.test(request.url ?? ""))
    return send(404, "text/plain", "The playground is at /, and the JavaScript demo at /demo/\n");
  try {
    send(200, "text/html", await buildPage());
  } catch (error) {
    send(500, "text/plain", String(error));
  }
});

server.on("listening", () => {
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  console.log(`The playground is at http://${HOST}:${port}/ (Ctrl+C stops it)`);
});

server.on("error", (/** @type {NodeJS.ErrnoException} */ error) => {
  if (error.code === "EADDRINUSE" && asked === undefined) return void server.listen(0, HOST);
  console.error(
    `Cannot serve on port ${asked ?? USUAL_PORT} (${error.code}). Try: make demo PORT=0`,
  );
  process.exit(1);
});

server.listen(Number(asked ?? USUAL_PORT), HOST);
