// A factory can be registered only once, so these tests share one, and swap its allocate.
import assert from "node:assert/strict";
import { beforeEach } from "node:test";
import * as sw from "stridewise";
import { scopedTest, throwsCode } from "../support/index.js";

const CUSTOM = { device: "custom" };
let allocate;
let released;
const factory = {
  allocate: (nbytes) => allocate(nbytes),
  release(pointer, nbytes) {
    released.push([pointer, nbytes]);
    sw.free(pointer);
  },
};

beforeEach(() => {
  allocate = sw.malloc;
  released = [];
});

scopedTest("a factory is needed first, is only for custom, and registers once", () => {
  throwsCode(() => sw.zeros([1], CUSTOM), "ARGUMENT", /registerStorageFactory/);
  throwsCode(() => sw.registerStorageFactory("cpu", factory), "ARGUMENT");
  throwsCode(() => sw.registerStorageFactory("custom", { allocate }), "ARGUMENT");
  sw.registerStorageFactory("custom", factory);
  const usurper = { allocate: assert.fail, release: assert.fail };
  throwsCode(() => sw.registerStorageFactory("custom", usurper), "ARGUMENT", /once/);
  assert.equal(sw.ones([], CUSTOM).item(), 1);
});

scopedTest("a storage is released once, when its last view goes", () => {
  const base = sw.tensor([1, 2, 3], CUSTOM);
  const [pointer, view] = [base.dataPtr(), base.flip([0])];
  base.dispose();
  assert.deepEqual([view.device, view.toArray()], ["custom", [3, 2, 1]]);
  assert.ok(released.every(([address]) => address !== pointer));
  view.dispose();
  assert.deepEqual(released, [[pointer, 12]]);
});

scopedTest("a factory that fails, throws or gives a bad address costs only that call", () => {
  const neighbour = sw.ones([4], CUSTOM);
  for (const [faulty, code] of [
    [() => 0, "OUT_OF_MEMORY"],
    [() => null, "OUT_OF_MEMORY"],
    [() => assert.fail("full"), "OUT_OF_MEMORY"],
    [() => "16", "ARGUMENT"],
    [() => 1024, "ARGUMENT"],
    [() => neighbour.dataPtr(), "ARGUMENT"],
  ]) {
    allocate = faulty;
    throwsCode(() => sw.zeros([4], CUSTOM), code);
  }
  assert.deepEqual([neighbour.toArray(), released], [[1, 1, 1, 1], []]);
});

scopedTest("the heap may grow while the factory allocates", () => {
  const source = sw.arange(6).view([2, 3]).to("custom");
  allocate = (nbytes) => {
    sw.free(sw.malloc(sw.memory().heapBytes));
    return sw.malloc(nbytes);
  };
  assert.deepEqual(source.T.reshape([6]).toArray(), [0, 3, 1, 4, 2, 5]);
  assert.deepEqual(sw.tensor(Int8Array.of(1, 2), CUSTOM).toArray(), [1, 2]);
});

scopedTest("a factory may dispose the input of the op that called it", () => {
  const source = sw.tensor([1, 2], CUSTOM);
  allocate = (nbytes) => {
    source.dispose();
    return sw.malloc(nbytes);
  };
  assert.deepEqual(source.add(source).toArray(), [2, 4]);
});

scopedTest("free takes each block once, and none that a storage still uses", () => {
  const pointer = sw.malloc(10);
  assert.equal(pointer % 16, 0);
  throwsCode(() => sw.free(pointer + 1), "ARGUMENT");
  sw.free(pointer);
  throwsCode(() => sw.free(pointer), "ARGUMENT");
  throwsCode(() => sw.free(sw.ones([1], CUSTOM).dataPtr()), "ARGUMENT");
  throwsCode(() => sw.malloc(2 ** 32), "OUT_OF_MEMORY");
});
