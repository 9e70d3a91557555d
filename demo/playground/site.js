// Writes the static site: node site.js FOLDER
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildPage, licences } from "./bundle.js";
import { demoFiles } from "./demo-files.js";

const folder = process.argv[2];
const page = await buildPage();
// The offline file travels alone, so it carries the licences itself.
const offline = `${page}<!--\n${licences().replaceAll("--", "- ")}\n-->\n`;
mkdirSync(folder, { recursive: true });
writeFileSync(join(folder, "index.html"), page);
writeFileSync(join(folder, "offline.html"), offline);
writeFileSync(join(folder, "licences.txt"), licences());
for (const [path, source] of demoFiles()) cpSync(source, join(folder, path));
console.log(`Wrote index.html, offline.html, licences.txt and demo/ to ${folder}`);
