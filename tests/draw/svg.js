// Reads the picture back from its SVG text, and fails on anything that is not well-formed XML.
import assert from "node:assert/strict";

const VALUE = String.raw`(?:[^<>&"\p{Cc}]|&#\d+;)`;
const TOKEN = new RegExp(
  String.raw`<(\w+)((?: [\w-]+="${VALUE}*")*)(/?)>|</(\w+)>|(${VALUE}+)`,
  "guy",
);

const unescaped = (text) => text.replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code));

class Node {
  children = [];

  constructor(tag, attributes) {
    Object.assign(this, { tag, attributes });
  }

  get descendants() {
    return this.children.flatMap((child) => (child.tag ? [child, ...child.descendants] : []));
  }

  get text() {
    return this.children.map((child) => child.text ?? child).join(this.tag === "text" ? "" : " ");
  }

  /** The descendants of a class. */
  all(name) {
    return this.descendants.filter(({ attributes }) => attributes.class?.split(" ").includes(name));
  }

  texts(name) {
    return this.all(name).map(({ text }) => text.trim());
  }

  card(name) {
    return this.all("card").find(({ attributes }) => attributes["data-tensor"] === name);
  }

  /** The slots of a class, "slot" or "cell", that are marked as written. */
  marked(name) {
    const written = this.all(name).filter((node) => node.all("written").length > 0);
    return written.map(({ attributes }) => Number(attributes["data-slot"]));
  }
}

export function parseSvg(source) {
  const open = [new Node()];
  let length = 0;
  for (const [whole, tag, pairs, isEmpty, closing, text] of source.trimEnd().matchAll(TOKEN)) {
    length += whole.length;
    if (text) open.at(-1).children.push(unescaped(text));
    if (closing) assert.equal(open.pop().tag, closing);
    if (!tag) continue;
    const entries = Array.from(pairs.matchAll(/([\w-]+)="([^"]*)"/g), ([, name, value]) => [
      name,
      unescaped(value),
    ]);
    const node = new Node(tag, Object.fromEntries(entries));
    open.at(-1).children.push(node);
    if (!isEmpty) open.push(node);
  }
  assert.equal(source.trimEnd().slice(length, length + 80), "");
  assert.equal(open.length, 1);
  return open[0].children[0];
}
