// The files of the browser demo, with the package beside them as the page expects.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const here = fileURLToPath(new URL("../browser", import.meta.url));
const web = join(here, "../../web");

/** @returns {Map<string, string>} each file's path on disk, by its path within the site */
export function demoFiles() {
  const own = ["index.html", "page.js", "pond.js", "style.css"];
  const modules = readdirSync(web, { recursive: true, encoding: "utf8" }).filter((name) =>
    name.endsWith(".js"),
  );
  return new Map([
    ...own.map((name) => /** @type {const} */ ([`demo/${name}`, join(here, name)])),
    ...modules.map((name) => /** @type {const} */ ([`demo/stridewise/${name}`, join(web, name)])),
  ]);
}
