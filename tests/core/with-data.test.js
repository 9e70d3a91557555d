import assert from "node:assert/strict";
import * as sw from "stridewise";
import { counting as A, DTYPES, scopedTest, throwsCode } from "../support/index.js";
import { noise } from "./model/elements.js";

const WRITE = { write: true };
const outgrowHeap = () => sw.empty([sw.memory().heapBytes], { dtype: "uint8" });

function assertHeapCanGrow() {
  const before = sw.memory().heapBytes;
  outgrowHeap().dispose();
  assert.ok(sw.memory().heapBytes > before);
}

scopedTest("withData lends just the tensor's own bytes, and returns what fn does", () => {
  for (const dtype of DTYPES) {
    const view = noise(6, dtype).slice("1:4");
    const lent = view.withData((data) => new Uint8Array(data.slice().buffer));
    assert.deepEqual([lent, view.version], [view.toBytes(), 0]);
  }
  assert.equal(
    A(0).withData((data) => data.length),
    0,
  );
});

scopedTest("the bytes are live both ways, and write moves the version once", () => {
  const base = A(4);
  base.slice("2:").withData((data) => data.fill(7), WRITE);
  assert.deepEqual([base.toArray(), base.version], [[0, 1, 7, 7], 1]);
  assert.equal(
    base.withData((data) => base.fill_(5) && data[0]),
    5,
  );
});

scopedTest("a tensor that is not contiguous is refused before fn runs", () => {
  const view = A(2, 2).T;
  throwsCode(() => view.withData(assert.fail, WRITE), "NOT_CONTIGUOUS", /contiguous\(\)/);
  assert.equal(view.version, 0);
});

scopedTest("the heap cannot grow during the loan, and the error says so", () => {
  A(3).withData((data) => {
    throwsCode(outgrowHeap, "OUT_OF_MEMORY", /withData/);
    assert.deepEqual(sw.tensor(data).add(1).toArray(), [1, 2, 3]);
  });
  assertHeapCanGrow();
});

scopedTest("the end of an inner loan does not end the outer one", () => {
  const tensor = A(3);
  tensor.withData((outer) => {
    tensor.withData((inner) => inner.fill(4), WRITE);
    throwsCode(outgrowHeap, "OUT_OF_MEMORY");
    assert.deepEqual([...outer], [4, 4, 4]);
  }, WRITE);
  assert.equal(tensor.version, 2);
  assertHeapCanGrow();
});

scopedTest("a throw ends the loan, and what was written before it still counts", () => {
  const [tensor, failure] = [A(2), new RangeError("stop")];
  const writeAndThrow = (data) => {
    data[0] = 9;
    throw failure;
  };
  assert.throws(
    () => tensor.withData(writeAndThrow, WRITE),
    (error) => error === failure,
  );
  assert.deepEqual([tensor.toArray(), tensor.version], [[9, 1], 1]);
  assertHeapCanGrow();
});

scopedTest("an async fn is refused", () => {
  throwsCode(() => A(2).withData(async () => {}), "ARGUMENT", /async/);
  throwsCode(() => A(2).withData(() => Promise.reject(new Error("late"))), "ARGUMENT", /async/);
  assertHeapCanGrow();
});

scopedTest("the bytes outlive a dispose or a rebinding during the loan", () => {
  for (const letGo of [(tensor) => tensor.dispose(), (tensor) => tensor.inplaceAssign(A(1))]) {
    const tensor = sw.ones([64]);
    tensor.withData((data) => {
      letGo(tensor);
      const newcomer = sw.zeros([64]);
      assert.ok(data.every((value) => value === 1));
      data.fill(2);
      assert.ok(newcomer.toArray().every((value) => value === 0));
    }, WRITE);
  }
});

scopedTest("the version that moves is that of the storage that was lent", () => {
  const [tensor, other] = [A(2), A(2)];
  const olderView = tensor.flip([0]);
  tensor.withData(() => tensor.inplaceAssign(other), WRITE);
  assert.deepEqual([olderView.version, other.version], [1, 0]);
});
