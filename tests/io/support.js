// What the tests of files share.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import * as sw from "stridewise";
import * as io from "stridewise/io";
import { convert } from "../../web/cli/convert.js";
import { inspect } from "../../web/cli/inspect.js";
import { parseCommand } from "../../web/cli/usage.js";

export const READERS = {
  ".npy": io.readNpy,
  ".npz": io.readNpz,
  ".safetensors": io.readSafetensors,
  ".pt": io.readTorch,
};

export const COMMAND = fileURLToPath(new URL("../../web/cli/main.js", import.meta.url));

export const run = (...args) =>
  spawnSync(process.execPath, [COMMAND, ...args], { encoding: "utf8" });

// A process is slow to start, so most tests call the commands directly.
export const listing = (...args) => inspect(parseCommand(["inspect", ...args])).listing;
export const report = (...args) => JSON.parse(listing(...args, "--json"));
export const converted = (...args) =>
  sw.scope(() => convert(parseCommand(["convert", ...args]), { onDraft() {}, onProgress() {} }));

export const fixturePath = (name) => fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));
export const fixture = (name) => readFileSync(fixturePath(name));

/** A folder that goes when the test ends, as a function from a name to its path there. */
export function tempFolder(context) {
  const folder = mkdtempSync(join(tmpdir(), "stridewise-"));
  context.after(() => rmSync(folder, { recursive: true, force: true }));
  return (name = "") => join(folder, name);
}

/** Equal for two tensors only if they agree bit for bit. */
export function contentsOf(tensor) {
  const { dtype, shape } = tensor;
  return { dtype, shape, hex: Buffer.from(tensor.toBytes()).toString("hex") };
}

export function assertSame(actual, expected) {
  assert.deepEqual([actual.dtype, actual.shape], [expected.dtype, expected.shape]);
  assert.equal(Buffer.compare(actual.toBytes(), expected.toBytes()), 0, "the elements differ");
}

/** A [2, 3, 4] tensor from the fixtures, which starts with the dtype's extremes. */
export function sample(dtype) {
  if (dtype === "bfloat16") return io.readSafetensors(fixture("dtypes.safetensors")).get(dtype);
  return io.readNpy(fixture(`dtypes/${dtype}.npy`));
}

/** A reversed, stepped and permuted view of a sample. */
export const awkwardView = (dtype) => sample(dtype).slice("::-1, :, ::2").permute(2, 0, 1);

/** A version 1 or 2 .npy file with any header text. */
export function npyWith(header, data = [], version = 1) {
  const length = Buffer.alloc(version === 1 ? 2 : 4);
  length.writeUIntLE(header.length, 0, length.length);
  const text = (value) => Buffer.from(value, "latin1");
  return Buffer.concat([
    text("\x93NUMPY"),
    Buffer.from([version, 0]),
    length,
    text(header),
    Buffer.from(data),
  ]);
}

export const npyHeader = (descr, shape) =>
  `{'descr': '${descr}', 'fortran_order': False, 'shape': ${shape}, }\n`;

/** A safetensors file with any header, given as text or as an object. */
export function safetensorsWith(header, data = []) {
  const json = Buffer.from(typeof header === "string" ? header : JSON.stringify(header));
  const length = Buffer.alloc(8);
  length.writeBigUInt64LE(BigInt(json.length));
  return Buffer.concat([length, json, Buffer.from(data)]);
}

/** The files in fixtures/written/, as the writers make them now. */
export function writtenFiles() {
  return sw.scope(() => {
    const views = Object.keys(sw.itemSizes).map((dtype) => [dtype, awkwardView(dtype)]);
    const record = {
      ...Object.fromEntries(views),
      "größe/scalar": sw.tensor(2.5, { dtype: "float64" }),
      empty: sw.zeros([3, 0], { dtype: "int16" }),
    };
    const base = sw.arange(12).view(3, 4);
    const nested = {
      ...record,
      forward: Object.keys(sw.itemSizes).map((dtype) => sample(dtype).slice("1, :, ::2")),
      shared: Object.freeze([base, base.T.slice("1:"), base.view("int16"), base]),
      leaf: sw.ones([2], { requiresGrad: true }),
      plain: new Map([
        [Object.freeze([1, "a"]), [null, true, -5, 2n ** 70n, 0.5, Uint8Array.of(255)]],
      ]),
    };
    const { complex128: _, ...inSafetensors } = record;
    return {
      ...Object.fromEntries(views.map(([dtype, view]) => [`${dtype}.npy`, io.writeNpy(view)])),
      "nested.pt": io.writeTorch(nested),
      "stored.npz": io.writeNpz(record),
      "compressed.npz": io.writeNpz(record, { compress: true }),
      "all.safetensors": io.writeSafetensors(inSafetensors, { metadata: { note: 'größe "1"' } }),
    };
  });
}
