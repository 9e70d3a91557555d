// Seeded properties of checkpoints. For a long run, set RUNS_FACTOR and SEED.
import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import * as sw from "stridewise";
import { readTorch, writeTorch } from "stridewise/io";
import { storageUses } from "../../web/cli/storages.js";
import { counting, DTYPES, forAll, layoutOf, withRoomFor } from "../support/index.js";
import { BAD_FILE, damage, edits, orRefused } from "./damage.js";
import * as pickles from "./pickles.js";
import { assertSame, fixture } from "./support.js";

/** Tries all that a reader can do, with too little room to believe a false size. */
function readAll(bytes) {
  withRoomFor(2 ** 20, () => {
    const archive = orRefused(() => readTorch(bytes), BAD_FILE);
    if (!archive) return;
    // An expanded view is sound, but its conjugate or its dequantized values may not fit.
    const codes = [...BAD_FILE, "OUT_OF_MEMORY"];
    orRefused(archive.tree, codes);
    for (const name of [...archive.names, ...archive.otherNames]) {
      const info = orRefused(() => archive.info(name), BAD_FILE);
      const tensor = orRefused(() => archive.get(name, { dtype: info?.dtype ?? "float32" }), codes);
      if (!tensor) continue;
      assert.deepEqual(tensor.shape, info.shape);
      // This checks the view against its storage once more, in the core.
      tensor.asStrided(tensor.shape, tensor.strides, tensor.offset);
    }
  });
}

// These have no checksum, so the damage reaches the reader's every part.
const UNCHECKED = [
  "protocol1-legacy.pt",
  "protocol4-legacy.pt",
  "module-legacy.pkl",
  "training-protocol5.ckpt",
  "unchecked.pt",
  "first-format.pth",
];
for (const name of UNCHECKED) {
  test(`damage to ${name} gives a coded error or sound tensors`, () => {
    const original = fixture(`torch/${name}`);
    forAll([edits], (changes) => readAll(damage(original, changes)), 150);
  });
}

const CONSTRUCTORS = [
  ..."tensor tensor_v2 tensor_v3 parameter qtensor sparse_tensor nested_tensor xla_tensor"
    .concat(" meta_tensor_no_storage wrapper_subclass")
    .split(" ")
    .map((name) => `torch._utils._rebuild_${name}`),
  ..."torch._tensor._rebuild_from_type_v2 torch.nn.parameter.Parameter torch.FloatTensor torch.Size"
    .concat(" collections.OrderedDict builtins.set builtins.bytearray _codecs.encode my.Class")
    .concat(" copyreg._reconstructor torch.fx.graph_module.reduce_graph_module numpy.dtype")
    .concat(" numpy._core.multiarray._reconstruct numpy._core.multiarray.scalar")
    .concat(" numpy._core.numeric._frombuffer torch.qint8 torch.bool torch.sparse_coo")
    .concat(" torch._dynamo.eval_frame.OptimizedModule")
    .split(" "),
];
const WORDS = ["f4", "K", "abcd", "conj", "neg", "_parameters", "_buffers", "_modules"];

/** Well-formed pickles, in which any constructor gets any arguments, or nearly the right ones. */
const anyPickle = fc.letrec((tie) => {
  const { call, dict, get, global, int, list, put, storage, tensor, text, tuple } = pickles;
  const size = fc.constantFrom(0, 1, 1, 2, 2, 4, -1, 2 ** 31, 2 ** 53 - 1).map(int);
  const sizes = fc.array(size, { maxLength: 2 }).map((items) => tuple(...items));
  const name = fc.constantFrom(...CONSTRUCTORS);
  const values = fc.array(tie("value"), { maxLength: 5 });
  const layout = fc.tuple(fc.constant(storage()), size, sizes, sizes);
  const fixed = [
    ..."N\x88})",
    storage(),
    tensor(),
    call("numpy.dtype", text("f4")),
    get(0),
    get(1),
  ];
  const value = fc.oneof(
    { maxDepth: 3 },
    fc.oneof(size, sizes, name.map(global), fc.constantFrom(...fixed, ...WORDS.map(text))),
    values.map((items) => tuple(...items)),
    values.map((items) => `]${put(0)}${list(...items).slice(1)}`),
    fc.dictionary(fc.constantFrom(...WORDS), tie("value"), { maxKeys: 3 }).map(dict),
    fc.tuple(name, values).map(([callee, args]) => call(callee, ...args)),
    fc.tuple(name, layout, values).map(([callee, start, rest]) => call(callee, ...start, ...rest)),
    fc.tuple(name, tie("value")).map(([callee, state]) => `${call(callee)}${put(1)}${state}b`),
  );
  return { value };
}).value;

test("any arguments to a known constructor give a coded error or sound tensors", () => {
  const start = `N${pickles.put(0)}${pickles.put(1)}0`;
  forAll([anyPickle], (opcodes) => readAll(pickles.checkpoint(start + opcodes)), 1000);
});

const views = fc.array(
  fc.array(fc.record({ size: fc.nat(4), stride: fc.nat(9) }), { maxLength: 3 }).chain((dims) =>
    fc.record({
      shape: fc.constant(dims.map(({ size }) => size)),
      strides: fc.constant(dims.map(({ stride }) => stride)),
      offset: fc.nat(8),
    }),
  ),
  { minLength: 1, maxLength: 3 },
);

test("views come back with their layouts, and the bytes that none reaches are counted", () => {
  forAll([fc.constantFrom(...DTYPES), views], (dtype, layouts) => {
    const base = counting(90).to(dtype);
    const written = layouts.map(({ shape, strides, offset }) =>
      base.asStrided(shape, strides, offset),
    );
    const archive = readTorch(writeTorch(written));
    const read = archive.names.map((name) => archive.get(name));
    assert.deepEqual(read.map(layoutOf), written.map(layoutOf));
    assertSame(read.at(-1).asStrided([90], [1], 0), base);
    assert.ok(read[0].sharesStorage(read.at(-1)));

    const reached = new Set(written.flatMap((view) => [...sw.addressesOf(view)]));
    const [use] = storageUses(archive.names.map((name) => ({ name, ...archive.info(name) })));
    assert.deepEqual([use.unreachedBytes, use.exact], [(90 - reached.size) * base.itemSize, true]);
  });
});

test("any nested plain value comes back", () => {
  const leaf = fc.oneof(
    fc.constant(null),
    fc.boolean(),
    fc.double(),
    fc.bigInt(),
    fc.string({ unit: "binary" }),
  );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      leaf,
      fc.uint8Array(),
      fc.array(tie("value"), { maxLength: 4 }),
      fc.array(fc.tuple(leaf, tie("value")), { maxLength: 4 }).map((pairs) => new Map(pairs)),
    ),
  }));
  const options = { bigints: true };
  forAll([value], (saved) =>
    assert.deepEqual(readTorch(writeTorch(saved, options)).tree(options), saved),
  );
});
