// The counter lives on the storage, and handles can be rebound without moving it.
import assert from "node:assert/strict";
import * as sw from "stridewise";
import { counting as A, layoutOf, scopedTest, throwsCode } from "../support/index.js";

/** Each is given a [2, 2] float32 tensor. */
const VIEWS = {
  slice: (x) => x.slice("::-1, 1"),
  select: (x) => x.select(0, 1),
  narrow: (x) => x.narrow(1, 1, 0),
  permute: (x) => x.permute([1, 0]),
  transpose: (x) => x.transpose(0, 1),
  T: (x) => x.T,
  movedim: (x) => x.movedim(0, 1),
  view: (x) => x.view([4]),
  "view(dtype)": (x) => x.view("uint8"),
  squeeze: (x) => x.squeeze(),
  alias: (x) => x.squeeze([]),
  unsqueeze: (x) => x.unsqueeze(0),
  unflatten: (x) => x.unflatten(0, [1, 2]),
  expand: (x) => x.expand([3, 2, 2]),
  flip: (x) => x.flip([0]),
  diagonal: (x) => x.diagonal(),
  unfold: (x) => x.unfold(0, 1, 1),
  asStrided: (x) => x.asStrided([2], [3]),
  real: (x) => x.viewAsComplex().real(),
  imag: (x) => x.viewAsComplex().imag(),
  viewAsReal: (x) => x.viewAsComplex().viewAsReal(),
  viewAsComplex: (x) => x.viewAsComplex(),
  split: (x) => x.split(1)[1],
  chunk: (x) => x.chunk(2)[1],
  unbind: (x) => x.unbind()[1],
  detach: (x) => x.detach(),
  reshape: (x) => x.reshape([4]),
  flatten: (x) => x.flatten(),
  contiguous: (x) => x.contiguous(),
  to: (x) => x.to("float32"),
  inplaceAssign: (x) => A(1).inplaceAssign(x),
  shareBufferTo(x) {
    const destination = A(3);
    x.shareBufferTo(destination);
    return destination;
  },
};

scopedTest("every view in the op table is listed here", () => {
  const views = sw.ops().filter(({ family }) => family === "view");
  assert.deepEqual(
    views.map(({ name }) => name).filter((name) => !(name in VIEWS)),
    [],
  );
});

for (const [name, makeView] of Object.entries(VIEWS)) {
  scopedTest(`${name} gives a new handle with its base's storage and counter`, () => {
    const base = A(2, 2).add_(1);
    const view = makeView(base);
    const { storage } = view;
    assert.notEqual(view, base);
    assert.deepEqual([storage.id, storage.nbytes, view.version], [base.storage.id, 16, 1]);
    view.zero_();
    assert.equal(base.version, 2);
    base.fill_(7);
    assert.deepEqual([view.version, storage.version], [3, 3]);
    const values = view.toArray();
    makeView(base).dispose();
    assert.equal(base.get(1, 1), 7);
    base.dispose();
    assert.deepEqual(view.toArray(), values);
  });
}

const WRITES = [
  (x) => x.copy_(x),
  (x) => x.set("...", x),
  (x) => x.set(":0", 1),
  (x) => x.fill_(0),
  (x) => x.zero_(),
  (x) => x.maskedFill_(sw.tensor(false), 1),
  (x) => x.add_(0),
  (x) => x.bumpVersion(),
];

scopedTest("a write adds exactly 1, even if it is empty or changes nothing", () => {
  for (const tensor of [A(), A(0), A(2, 3).T, sw.empty([2], { device: "meta" })]) {
    for (const write of tensor.ndim > 0 ? WRITES : WRITES.toSpliced(2, 1)) {
      const before = tensor.version;
      assert.equal(write(tensor), tensor);
      assert.equal(tensor.version, before + 1, `${write}`);
    }
  }
});

scopedTest("a write leaves the counter of its source alone", () => {
  const source = A(2);
  A(2).copy_(source).add_(source).set(":", source);
  assert.equal(source.version, 0);
});

scopedTest("a copy starts a new storage at version 0", () => {
  const x = A(2, 3).add_(1).T;
  const copies = [
    ...[x.clone(), x.contiguous(), x.reshape([6]), x.flatten(), x.to("int8"), x.to("meta")],
    ...[sw.cat([x]), sw.stack([x]), x.repeat(1, 1), x.indexSelect(0, [0]), x.maskedSelect(x.gt(0))],
  ];
  for (const copy of copies) assert.deepEqual([copy.version, copy.sharesStorage(x)], [0, false]);
  assert.equal(new Set(copies.map((copy) => copy.storage.id)).size, copies.length);
});

scopedTest("inplaceAssign makes a handle what the other is, and is no write", () => {
  const [a, b] = [A(3).add_(1), A(2, 3).to("int16").slice("::-1, 1:")];
  const olderView = a.slice("1:");
  assert.equal(a.inplaceAssign(b), a);
  assert.deepEqual([layoutOf(a), a.dtype, a.storage.id], [layoutOf(b), "int16", b.storage.id]);
  assert.deepEqual([a.version, olderView.version], [0, 1]);
  a.fill_(9);
  assert.deepEqual([b.get(0, 0), olderView.toArray()], [9, [2, 3]]);
  b.inplaceAssign(olderView).dispose();
  assert.deepEqual(a.toArray(), [
    [9, 9],
    [9, 9],
  ]);
});

scopedTest("inplaceAssign takes itself or its own view, and frees a storage that it leaves", () => {
  const a = A(4);
  assert.deepEqual(
    a
      .inplaceAssign(a)
      .inplaceAssign(a.flip([0]))
      .toArray(),
    [3, 2, 1, 0],
  );
  const [large, before] = [sw.zeros([100]), sw.memory().bytes];
  large.inplaceAssign(a);
  assert.equal(sw.memory().bytes, before - 400);
});

scopedTest("shareBufferTo gives storage, offset and dtype, and leaves the shape", () => {
  const [source, destination] = [A(8).to("int8").slice("3:"), A(2, 2)];
  const olderView = destination.T;
  source.shareBufferTo(destination);
  assert.deepEqual(layoutOf(destination), { shape: [2, 2], strides: [2, 1], offset: 3 });
  assert.deepEqual([destination.dtype, destination.version], ["int8", 0]);
  source.dispose();
  assert.deepEqual(destination.toArray(), [
    [3, 4],
    [5, 6],
  ]);
  assert.deepEqual(olderView.toArray(), [
    [0, 2],
    [1, 3],
  ]);
});

scopedTest("a refused shareBufferTo leaves the destination as it was", () => {
  for (const [source, destination, code] of [
    [A(2, 2).T, A(4), "NOT_CONTIGUOUS"],
    [A(4), A(2, 2).T, "NOT_CONTIGUOUS"],
    [A(9).slice(":3"), A(4), "SHAPE"],
    [A(4).to("float64"), sw.ones([4], { requiresGrad: true }), "DTYPE"],
  ]) {
    const before = String(destination);
    throwsCode(() => source.shareBufferTo(destination), code);
    assert.deepEqual([String(destination), destination.sharesStorage(source)], [before, false]);
  }
});
