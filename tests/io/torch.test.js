// Files that PyTorch wrote, against what it reads back from them.
import assert from "node:assert/strict";
import * as sw from "stridewise";
import { readSafetensors, readTorch } from "stridewise/io";
import { load } from "stridewise/node";
import { layoutOf, readFixture, scopedTest, throwsCode, withRoomFor } from "../support/index.js";
import { assertSame, contentsOf, fixture, fixturePath } from "./support.js";

const EXPECTED = readFixture(fixturePath("torch/expected.json.gz"));
const open = (name) => readTorch(fixture(`torch/${name}`));

/** By value, since NaN has many patterns of bits. */
function assertFloats(tensor, hex) {
  const expected = new Float32Array(new Uint8Array(Buffer.from(hex, "hex")).buffer);
  assert.deepEqual(tensor.flatten().toArray(), [...expected]);
}

function checkMember(archive, name, expected) {
  if (expected.throws || expected.float32) {
    assert.equal(archive.info(name).dtype, null);
    throwsCode(() => archive.get(name), "DTYPE");
    if (expected.float32) assertFloats(archive.get(name, { dtype: "float32" }), expected.float32);
    return undefined;
  }
  const tensor = archive.get(name);
  const values = tensor.device === "meta" ? {} : contentsOf(tensor);
  const found = { ...archive.info(name), ...layoutOf(tensor), ...values };
  for (const key of Object.keys(expected)) {
    if (key !== "storage") assert.deepEqual(found[key], expected[key], `${key} of ${name}`);
  }
  if (!("storage" in expected)) return undefined;
  assert.deepEqual([tensor.storage.nbytes, tensor.version], [expected.storageBytes, 0]);
  return { tensor, storage: expected.storage, number: found.storage };
}

for (const [file, members] of Object.entries(EXPECTED)) {
  scopedTest(`${file} reads as it does in PyTorch`, () => {
    for (const archive of [open(file), load(fixturePath(`torch/${file}`))]) {
      const names = members.map(([name]) => name);
      assert.deepEqual(archive.names, names);
      const read = members.flatMap(([name, member]) => checkMember(archive, name, member) ?? []);
      for (const a of read) {
        for (const b of read) {
          assert.equal(a.tensor.sharesStorage(b.tensor), a.storage === b.storage);
          assert.equal(a.number === b.number, a.storage === b.storage);
        }
      }
    }
  });
}

scopedTest(
  "every 8-bit float of a safetensors file has PyTorch's value, in each floating dtype",
  () => {
    const archive = readSafetensors(fixture("torch/float8.safetensors"));
    const expected = new Map(EXPECTED["kinds.pt"]);
    assert.equal(archive.names.length, 5);
    for (const name of archive.names) {
      const values = archive.get(name, { dtype: "float32" });
      assertFloats(values, expected.get(name).float32);
      for (const dtype of ["float16", "bfloat16", "float64"]) {
        assert.deepEqual(archive.get(name, { dtype }).toArray(), values.to(dtype).toArray());
      }
    }
  },
);

scopedTest("a storage is shared while any view keeps it alive, and the archive keeps none", () => {
  const archive = open("protocol2.pt");
  const before = sw.memory().storages;
  const corner = sw.scope(() => archive.get("base").slice("0, 0").fill_(-1));
  assert.equal(
    sw.scope(() => withRoomFor(0, () => archive.get("views.0")).get(0, 0)),
    -1,
  );
  assert.equal(
    sw.scope(() => open("protocol2.pt").get("base").get(0, 0)),
    0,
  );
  corner.dispose();
  assert.equal(sw.memory().storages, before);
  assert.equal(archive.get("views.0").get(0, 0), 0);
});

scopedTest("a member with a storage to itself is read afresh each time", () => {
  const archive = open("lone.bin");
  archive.get("").zero_();
  assert.deepEqual(archive.get("").toArray(), [2n, 4n, 6n]);
});

scopedTest("a member can be read while a trace records", () => {
  const archive = open("protocol2.pt");
  const traced = sw.trace((x) => x.add(archive.get("views.1")).add(archive.get("views.2.0")));
  for (const step of [1, 2]) {
    assertSame(traced(sw.full([3, 3], step)), archive.get("views.1").add(15 + step));
  }
  traced.dispose();
});

for (const file of ["training.ckpt", "training-protocol5.ckpt"]) {
  scopedTest(`${file} gives its NumPy arrays by other names, and its plain values as text`, () => {
    const { otherNames, get, metadata } = open(file);
    assert.deepEqual(otherNames, ["rows", "columns", "turned"]);
    assertSame(get("rows"), sw.arange(6).view(2, 3).to("int16"));
    assertSame(get("columns"), sw.arange(6).view(2, 3).to("float64"));
    assertSame(get("turned"), sw.arange(24).view(2, 3, 4).permute(1, 2, 0).to("uint8"));
    assert.deepEqual(
      [metadata.epoch, metadata.loss, metadata.step, metadata["args.dtype"]],
      ["3", "0.25", "1099511627776", "torch.float16"],
    );
  });
}

scopedTest("a sparse tensor gives its parts, and a quantized one its integers", () => {
  const { get, info } = open("kinds.pt");
  assert.deepEqual([info("coo").fileDtype, info("csr").shape], ["sparse_coo", [2, 3]]);
  assert.deepEqual(get("coo.values").toArray(), [1, -2, 0.5, 4]);
  assert.deepEqual(get("csr.crow_indices").toArray(), [0n, 3n, 4n]);
  assert.deepEqual(get("per_tensor", { dtype: "uint8" }).toArray()[0], [40, 10, 35]);
  assert.deepEqual(get("per_channel", { dtype: "float64", slice: "0, 1:" }).toArray(), [-2, 0.5]);
});

scopedTest("tree gives the nested value, in every protocol", () => {
  for (const file of Object.keys(EXPECTED).filter((name) => name.startsWith("protocol"))) {
    const tree = open(file).tree();
    assert.deepEqual([...tree.keys()], ["base", "views", 7, ["größe", 2], "plain"]);
    const plain = [null, true, -(2n ** 70n), 1, "text", Uint8Array.of(255, 0), [3], [2]];
    assert.deepEqual(tree.get("plain"), plain, file);
    const [transposed, , pair] = tree.get("views");
    assert.ok(Object.isFrozen(pair) && !Object.isFrozen(tree.get("views")));
    assert.ok(transposed.sharesStorage(tree.get("base")));
    assert.deepEqual(transposed.strides, [1, 6]);
  }
  assert.deepEqual(open("protocol2.pt").tree({ bigints: true }).get("plain").slice(-2), [
    [3n],
    [2n],
  ]);
});

scopedTest("tree keeps other classes as inert records, with their links", () => {
  const tree = open("training.ckpt").tree();
  const { class: name, state } = tree.get("args");
  assert.deepEqual([name, state.get("dtype")], ["argparse.Namespace", { global: "torch.float16" }]);
  const settings = tree.get("hyper_parameters");
  assert.equal(settings.get("node").state.get("owner"), settings);

  const kinds = open("kinds.pt").tree();
  assert.deepEqual(
    [kinds.get("parameter").requiresGrad, kinds.get("tagged").requiresGrad],
    [true, false],
  );
  assert.deepEqual(kinds.get("coo").state.get("values").toArray(), [1, -2, 0.5, 4]);
  assert.deepEqual(kinds.get("half_complex").args, ["complex32", [2]]);
  assert.deepEqual(open("module.pt").tree().state.get("plain").toArray(), [1, 1]);
});

scopedTest("a tree that does not fit leaves no tensor behind", () => {
  const before = sw.memory().tensors;
  throwsCode(() => withRoomFor(100, () => open("protocol2.pt").tree()), "OUT_OF_MEMORY");
  assert.equal(sw.memory().tensors, before);
});

scopedTest("PyTorch's other archives are named", () => {
  throwsCode(() => open("script.pt"), "FORMAT", /a TorchScript archive; load it/);
  throwsCode(() => open("exported.pt2"), "FORMAT", /torch\.export/);
});
