// What the toolchain made of the kernels. Each of these once cost a multiple of the running time on
// some engines and nothing on others, so a benchmark on one engine misses them.
import assert from "node:assert/strict";
import { test } from "node:test";
import { readerOf, SECTION, sectionsOf } from "../../tools/wasm-sections.js";
import { unpack } from "../../web/core/unpack.js";
import * as generated from "../../web/core.generated.js";

const sections = new Map(sectionsOf(unpack(generated)));

function entriesOf(id, readEntry) {
  const reader = readerOf(sections.get(id));
  return Array.from({ length: reader.number() }, () => readEntry(reader));
}

test("no swizzle has its picks written out beside it, to be rebuilt on every round", () => {
  const code = Buffer.from(sections.get(SECTION.code)).toString("latin1");
  const [constant, swizzle] = ["\xfd\x0c", "\xfd\x0e"];
  assert.ok(code.includes(constant) && code.includes(swizzle));
  assert.equal(code.search(new RegExp(`${constant}.{16}${swizzle}`, "s")), -1);
});

test("only the long or rare paths take a vector as a call", () => {
  const V128 = 0x7b;
  const outOfLine = 4; // the functions on vectors that src/kernels marks OUT_OF_LINE
  const types = entriesOf(SECTION.type, ({ number, block }) => [number(), ...block(), ...block()]);
  const signatures = entriesOf(SECTION.function, ({ number }) => types[number()]);
  const onVectors = signatures.filter((signature) => signature.includes(V128));
  assert.equal(onVectors.length, outOfLine, "mark helpers on vectors SW_TEMPLATE");
});
