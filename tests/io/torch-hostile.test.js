// Checkpoints that are damaged, odd or made to do harm.
import assert from "node:assert/strict";
import { readTorch } from "stridewise/io";
import { layoutOf, scopedTest, throwsCode, withRoomFor } from "../support/index.js";
import {
  call,
  checkpoint,
  dict,
  get,
  global,
  int,
  list,
  put,
  storage,
  tensor,
  text,
  tuple,
} from "./pickles.js";
import { fixture } from "./support.js";

const refuses = (opcodes, message) =>
  throwsCode(() => withRoomFor(0, () => readTorch(checkpoint(opcodes))), "FORMAT", message);

/** A list of 2^levels copies of `leaf`, in a few bytes a level. */
function doubled(leaf, levels) {
  const steps = Array.from({ length: levels }, (_, i) => `${put(i)}0${list(get(i), get(i))}`);
  return leaf + steps.join("");
}

scopedTest("a call to any function is a record of that call", () => {
  const archive = readTorch(
    checkpoint(dict({ run: call("os.system", text("exit")), w: tensor() })),
  );
  assert.deepEqual(archive.names, ["w"]);
  assert.deepEqual(archive.tree().get("run"), {
    class: "os.system",
    args: ["exit"],
    state: undefined,
  });
});

scopedTest("a view that leaves its storage is refused", () => {
  const outside = [
    { shape: [5] },
    { offset: 1 },
    { shape: [2], strides: [4] },
    { shape: [], strides: [], offset: 4 },
    { shape: [2 ** 32 + 1, 2], strides: [2 ** 32, 1] },
    { shape: [2], on: storage(4, "0", tuple(text("1"), int(3), int(1))) },
  ];
  for (const layout of outside) refuses(tensor(layout), /a view leaves its storage/);
  refuses(tensor({ strides: [-1], offset: 3 }), /a stride must be from 0/);
  refuses(tensor({ offset: 2n ** 64n }), /an offset must be/);
  refuses(tensor({ strides: [] }), /has 0 strides/);
  refuses(tensor({ on: storage(2 ** 40) }), /has 16 bytes of 4398046511104/);
  refuses(tensor({ on: storage(4, "1") }), /storage "1" is missing/);
  refuses(list(tensor(), tensor({ shape: [9], on: storage(9) })), /leaves its storage/);
});

scopedTest("an expanded view costs only its storage, and a deep one only itself", () => {
  const ones = Array(17).fill(1);
  const wide = { shape: [2 ** 40, 4], strides: [0, 1], offset: 0 };
  const archive = readTorch(checkpoint(list(tensor(wide), tensor({ shape: ones, strides: ones }))));
  assert.deepEqual(layoutOf(withRoomFor(16, () => archive.get("0"))), wide);
  throwsCode(() => archive.get("1"), "SHAPE", /17 dims/);
});

scopedTest("the forms of PyTorch 0.3 and 0.4 are read", () => {
  const part = storage(4, "0", tuple(text("1"), int(1), int(3)));
  const layout = [part, int(1), tuple(int(2)), tuple(int(1))];
  const plain = call("torch._utils._rebuild_tensor", ...layout);
  const forms = [
    plain,
    `${call("torch.cuda.FloatTensor")}${tuple(...layout)}b`,
    call("torch.nn.parameter.Parameter", plain, "\x88"),
    `${call("torch.autograd.variable.Variable")}${tuple(plain, "NN\x88\x89")}b`,
  ];
  const archive = readTorch(checkpoint(list(...forms)));
  assert.deepEqual(
    archive.names.map((name) => archive.get(name).toArray()),
    forms.map(() => [3, 4]),
  );
});

scopedTest("a cycle of containers, of modules or of wrappers is refused", () => {
  refuses(`]${put(0)}${get(0)}a`, /a cycle: "0" contains itself/);
  refuses(`}${put(0)}${text("a")}${list(tensor(), get(0))}s`, /a cycle: "a\.1"/);
  const children = dict({ _parameters: "}", _buffers: "}", _modules: dict({ self: get(0) }) });
  refuses(`${call("my.Module")}${put(0)}${children}b`, /a cycle: "self"/);
  refuses(`${call("torch.nn.parameter.Parameter")}${put(0)}${tuple(get(0))}b`, /in a cycle/);
});

scopedTest("a pickle that expands or nests without bound is refused", () => {
  refuses(doubled(tensor(), 60), /over the limit/);
  refuses(doubled(list(...Array(1000).fill("N")), 60), /expansion bomb/);
  refuses(`${"]".repeat(100_000)}${"a".repeat(99_999)}`, /deeper than the limit of 1000/);
  refuses("N0".repeat(5_000_001), /limit of 10000000 opcodes/);
  refuses("}0".repeat(1_000_001), /limit of 1000000 dicts/);
  refuses(`\x8b\x01\x04\0\0${"\x01".repeat(1025)}`, /limit of 1024 bytes/);
  refuses(global("a".repeat(2000)), /limit of 1024 bytes/);
  refuses("\x8d\0\0\0\0\0\0\0\x7f", /cut short/);
  const deepest = `${"]".repeat(1000)}${tensor()}${"a".repeat(1000)}`;
  assert.equal(readTorch(checkpoint(deepest)).tree().flat(1000).length, 1);
});

scopedTest("a broken pickle says what is wrong with it", () => {
  const cases = [
    ["", /lacks its operands/],
    ["N(a", /lacks its operands/],
    ["t", /lacks its mark/],
    [get(7), /recalls value 7/],
    [")Na", /not a list/],
    ["]NNs", /not a dict/],
    ["\xff", /0xff is not an opcode/],
    ["Vtext\n", /protocol 0/],
    ["\x80\x06", /protocol 6/],
  ];
  for (const [opcodes, message] of cases) refuses(opcodes, message);
});

scopedTest("no tensor is lost to another of the same name", () => {
  const at = (offset) => tensor({ shape: [], strides: [], offset });
  const archive = readTorch(
    checkpoint(dict({ "a.b": at(0), a: dict({ b: at(1) }), ["__proto__"]: at(2) })),
  );
  assert.deepEqual(
    archive.names.map((name) => [name, archive.get(name).item()]),
    [
      ["a.b", 1],
      ["a.b#2", 2],
      ["__proto__", 3],
    ],
  );
});

scopedTest(
  "a key that is bytes or an enum's member names its tensor, and any other does not",
  () => {
    const keys = ["C\x04data", call("my.Split", text("train")), call("my.Pair", int(1), int(2))];
    const archive = readTorch(checkpoint(`}(${keys.map((key) => key + tensor()).join("")}u`));
    assert.deepEqual(archive.names, ["data", "train", "2"]);
  },
);

scopedTest("a compiled module has the names of its state_dict", () => {
  const state = dict({ _parameters: dict({ weight: tensor() }), _buffers: "}", _modules: "}" });
  const module = `${call("my.Module")}${state}b`;
  const compiled = call("torch._dynamo.eval_frame.OptimizedModule", module, "N");
  assert.deepEqual(readTorch(checkpoint(compiled)).names, ["_orig_mod.weight"]);
});

scopedTest("a changed storage fails its checksum, and costs only itself", () => {
  const bytes = fixture("torch/protocol2.pt");
  bytes[bytes.indexOf(Buffer.from(Int16Array.of(50, 51, 52).buffer))] ^= 1;
  const archive = readTorch(bytes);
  throwsCode(() => archive.get("7.slice"), "FORMAT", /member "7\.slice": its CRC-32/);
  throwsCode(() => archive.get("7.slice", { slice: ":1" }), "FORMAT", /CRC-32/);
  assert.equal(archive.get("base").numel, 24);
});

scopedTest("a file that is cut short anywhere is FORMAT", () => {
  for (const name of ["protocol2-legacy.pt", "lone.bin"]) {
    const bytes = fixture(`torch/${name}`);
    for (let size = 0; size < bytes.length; size++) {
      throwsCode(() => readTorch(bytes.subarray(0, size)), "FORMAT");
    }
  }
});

scopedTest("keys and metadata are the text that Python prints", () => {
  const float = (value) => `F${value}\n`;
  const floats = ["1e-05", "0.0001", "1e+16", "-1.5e+300", "-0.0", "3.0", "inf", "-inf", "nan"];
  const saved = dict(Object.fromEntries(floats.map((value) => [value, float(value)])));
  const { metadata } = readTorch(checkpoint(saved));
  assert.deepEqual(Object.values(metadata), floats);

  const utf32 = call("_codecs.encode", text("o\0\0\0x\0\0\0"), text("latin1"));
  const label = call("numpy._core.multiarray.scalar", call("numpy.dtype", text("U2")), utf32);
  assert.deepEqual(readTorch(checkpoint(`}${label}${tensor()}s`)).names, ["ox"]);
});

scopedTest("a module's other tensors are found inside any object, once each", () => {
  const packed = `${call("torch.ScriptObject")}${tuple(tensor({ shape: [2] }), get(0))}b`;
  const state = dict({
    _parameters: dict({ weight: tensor() + put(1) }),
    _buffers: "}",
    _modules: "}",
    flat: list(get(1)),
    packed,
  });
  const archive = readTorch(checkpoint(`${call("my.Module")}${put(0)}${state}b`));
  assert.deepEqual([archive.names, archive.otherNames], [["weight"], ["packed.0"]]);
  assert.deepEqual(archive.get("packed.0").toArray(), [1, 2]);
});
