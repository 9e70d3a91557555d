// Files that NumPy and safetensors wrote, and files of ours that they have read back.
import assert from "node:assert/strict";
import { extname } from "node:path";
import { readNpy, readNpz, writeNpy } from "stridewise/io";
import { load } from "stridewise/node";
import { DTYPES, scopedTest, throwsCode } from "../support/index.js";
import { assertSame, contentsOf, fixture, fixturePath, READERS, writtenFiles } from "./support.js";

function check(read, expected) {
  if (expected.throws) return throwsCode(read, expected.throws);
  if (!expected.members) return assert.deepEqual(contentsOf(read()), expected);
  const archive = read();
  assert.deepEqual(archive.names.toSorted(), Object.keys(expected.members).sort());
  for (const [name, member] of Object.entries(expected.members)) {
    check(() => archive.get(name), member);
    const { dtype, shape, nbytes } = archive.info(name);
    if (member.throws) assert.equal(dtype, null);
    else
      assert.deepEqual([dtype, shape, 2 * nbytes], [member.dtype, member.shape, member.hex.length]);
  }
}

for (const [name, expected] of Object.entries(JSON.parse(fixture("expected.json")))) {
  scopedTest(`${name} reads as it does in Python`, () => {
    const bytes = fixture(name);
    const read = READERS[extname(name)];
    const atOddAddress = new Uint8Array([0, ...bytes, 0]).subarray(1, -1);
    const shared = new SharedArrayBuffer(bytes.length);
    new Uint8Array(shared).set(bytes);
    for (const input of [bytes, atOddAddress, new Uint8Array(bytes).buffer, shared]) {
      check(() => read(input), expected);
    }
    check(() => load(fixturePath(name)), expected);
  });
}

scopedTest("writeNpy gives the very bytes that NumPy wrote", () => {
  const dtypes = DTYPES.filter((dtype) => dtype !== "bfloat16").map((dtype) => `dtypes/${dtype}`);
  for (const name of [...dtypes, "scalar", "vector", "empty", "rank16"]) {
    const bytes = fixture(`${name}.npy`);
    assert.deepEqual(Buffer.from(writeNpy(readNpy(bytes))), bytes, name);
  }
});

scopedTest("the writers give the bytes that NumPy and safetensors read back", () => {
  const { "compressed.npz": compressed, ...exact } = writtenFiles();
  for (const [name, bytes] of Object.entries(exact)) {
    assert.deepEqual(Buffer.from(bytes), fixture(`written/${name}`), name);
  }
  // Deflated bytes may change with the version of fflate.
  const [now, then] = [readNpz(compressed), readNpz(fixture("written/compressed.npz"))];
  assert.deepEqual(now.names, then.names);
  for (const name of now.names) {
    const options = name === "bfloat16" ? { dtype: name } : {};
    assertSame(now.get(name, options), then.get(name, options));
  }
});
