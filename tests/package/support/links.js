// Follows the links between the Markdown pages in a folder.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

const proseOf = (path) =>
  readFileSync(path, "utf8").replace(/^( *)(`{3,}).*\n[\s\S]*?^\1\2$/gm, "");

/** The anchors of a page's headings, as GitHub spells them. */
function anchorsOf(path) {
  return Array.from(proseOf(path).matchAll(/^#+ (.+)$/gm), ([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, "")
      .replaceAll(" ", "-"),
  );
}

function targetsOf(path) {
  const outsideCode = proseOf(path).replace(/`[^`]*`/g, "");
  const targets = Array.from(outsideCode.matchAll(/\]\(([^)]+)\)/g), ([, target]) => target);
  return targets.filter((target) => !/^https?:/.test(target));
}

function leadsSomewhere(page, target) {
  const [file, anchor] = target.split("#");
  const path = file ? join(dirname(page), file) : page;
  return existsSync(path) && (!anchor || anchorsOf(path).includes(anchor));
}

/** How many links there are, those to the web aside, and which of them lead nowhere. */
export function checkLinks(folder) {
  const pages = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".md"));
  const links = pages.flatMap((page) =>
    targetsOf(join(folder, page)).map((target) => [page, target]),
  );
  const broken = links.filter(([page, target]) => !leadsSomewhere(join(folder, page), target));
  return { followed: links.length, broken: broken.map((link) => link.join(": ")) };
}
