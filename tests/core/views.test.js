// The layout rules, case by case, and the views that are refused.
import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import * as sw from "stridewise";
import { counting as A, forAll, layoutOf, scopedTest, throwsCode } from "../support/index.js";
import { valuesOf } from "./model/elements.js";
import { positionsOf, sliceIndices } from "./model/views.js";

const nameOf = (make) =>
  String(make)
    .replace(/^\(\) =>\s*/, "")
    .replace(/\s+/g, " ");
const bytes = (...shape) => sw.zeros(shape, { dtype: "uint8" });

const LAYOUTS = [
  [() => A(3, 4).slice("::-1, 1"), [3], [-4], 9],
  [() => A(3, 4).slice("1:2:5"), [1, 4], [20, 1], 4],
  [() => A(3, 4).slice("None, ::2, None, 1"), [1, 2, 1], [12, 8, 4], 1],
  [() => A(3, 4).slice("..., None"), [3, 4, 1], [4, 1, 1], 0],
  [() => A(3, 4).slice([[1], null, -1]), [2, 1], [4, 4], 7],
  [() => A(3, 4).slice(" 1 : , "), [2, 4], [4, 1], 4],
  [() => A(3, 4, 5).slice("4:5"), [0, 4, 5], [20, 5, 1], 60],
  [() => A(4, 4).slice(":, ::2").view([-1]), [8], [2], 0],
  [() => A(4, 4).slice(":, :2").view(4, 1, 2, 1), [4, 1, 2, 1], [4, 2, 1, 1], 0],
  [() => A(2, 3).flip([0, 1]).view([6]), [6], [-1], 5],
  [() => A(3, 4).T.unsqueeze(1), [4, 1, 3], [1, 12, 4], 0],
  [() => A(3, 4).T.unsqueeze(-1), [4, 3, 1], [1, 4, 1], 0],
  [() => A(3, 1).expand([1, 3, 5]), [1, 3, 5], [3, 1, 0], 0],
  [() => A(3, 1).expand(2, -1, -1), [2, 3, 1], [0, 1, 1], 0],
  [() => A().expand([1]), [1], [0], 0],
  [() => A(3, 4).slice("1:2:5").contiguous(), [1, 4], [20, 1], 4],
  [() => A(3, 4).slice("1:2:5").to("float32"), [1, 4], [20, 1], 4],
  [() => A(3, 4).slice("1:2:5").flatten(1, 1), [1, 4], [20, 1], 4],
  [() => A(3, 4).T.unflatten(0, [2, -1]), [2, 2, 3], [2, 1, 4], 0],
  [() => A(1, 3, 1).squeeze(0), [3, 1], [1, 1], 0],
  [() => A(1, 3, 1).squeeze(1), [1, 3, 1], [3, 1, 1], 0],
  [() => A(2, 3, 4).movedim([0, 1], [2, 0]), [3, 4, 2], [4, 1, 12], 0],
  [() => sw.empty([0, 3]).flatten(1), [0, 3], [3, 1], 0],
  [() => sw.empty([2, 0, 3]).flatten(), [0], [1], 0],
  [() => A().flatten(), [1], [1], 0],
  [() => sw.tensor(5).unfold(0, 1, 1), [1], [1], 0],
  [() => A(7).unfold(0, 3, 2), [3, 3], [2, 1], 0],
  [() => A(3, 5).diagonal(1), [3], [6], 1],
  [() => A(5, 3).diagonal(1), [2], [4], 1],
  [() => A(5, 3).diagonal(-3), [2], [4], 9],
  [() => A(2, 2).diagonal(3), [0], [3], 0],
  [() => A(8).slice("2:").view("float64"), [3], [1], 1],
  [() => A(3, 4).slice("1:, 1:3").view("int16"), [2, 4], [8, 1], 10],
  [() => A(3, 4).T.slice(":, :1").view("uint8"), [4, 4], [4, 1], 0],
  [() => A(3, 4).T.view("int32"), [4, 3], [1, 4], 0],
  [() => A(6).asStrided([2], [-1], 3), [2], [-1], 3],
  [() => A(6).slice("4:").asStrided([2], [-2]), [2], [-2], 4],
  [() => A(6).slice("4:").asStrided([6], [1], 0), [6], [1], 0],
  [() => A(6).asStrided([0, 9], [9, 9], 99), [0, 9], [9, 9], 99],
];

for (const [make, shape, strides, offset] of LAYOUTS) {
  scopedTest(`layout of ${nameOf(make)}`, () => {
    assert.deepEqual(layoutOf(make()), { shape, strides, offset });
  });
}

const REFUSALS = {
  OUT_OF_BOUNDS: [
    () => A(6).asStrided([2], [1], 2 ** 30),
    () => A(6).asStrided([2], [2 ** 32], 0),
    () => A(6).asStrided([2], [1], 2 ** 32),
    () => A(6).asStrided([2 ** 32 + 1], [2 ** 32], 0),
    () => A(6).asStrided([2, 2], [2 ** 63, -(2 ** 63)], 0),
    () => A(6).asStrided([2], [2n ** 64n], 0),
    () => A(6).asStrided([], [], -1),
    () => bytes(7).slice(":4").view("float32").asStrided([2], [1]),
    () => sw.empty([6], { device: "meta" }).asStrided([7], [1]),
  ],
  ARGUMENT: [
    () => A(6).asStrided([1], []),
    () => A(7).unfold(0, -1, 1),
    () => A(7).unfold(0, 2, 0),
    () => A(6).narrow(0, 0, -1),
    () => A(6).slice("::0"),
    () => A(6).slice("1.5"),
    () => A(6).slice("1:2:3:4"),
    () => A(6).slice("[0, 1]"),
    () => A(6).slice(0, 1),
    () => A(2, 3).permute([0, 0]),
    () => A(2, 3).permute([0]),
    () => A(2, 3).flip([1, -1]),
    () => A(2, 3).diagonal(0, 1, -1),
    () => A(2, 3).flatten(1, 0),
    () => A(6).view("float"),
    () => A(6).chunk(0),
    () => A(6).split(0),
  ],
  INDEX: [
    () => A(6).slice("6"),
    () => A(6).slice("-7"),
    () => A(6).slice("4294967296"),
    () => A(6).slice("18446744073709551616"),
    () => A(6).slice("0, 0"),
    () => A(6).slice("..., ..."),
    () => A(6).select(0, 2 ** 32),
    () => A(6).select(2 ** 32, 0),
    () => A(6).narrow(0, 4, 3),
    () => A(6).unsqueeze(2),
    () => A(6).transpose(0, -2),
    () => A().select(0, 0),
    () => A(0).select(0, 0),
  ],
  SHAPE: [
    () => sw.empty([0, 3]).view([0, -1]),
    () => sw.empty([0, 3]).reshape([-1, 0]),
    () => A(6).view([4]),
    () => A(6).view([-1, -1]),
    () => A(6).view([-2, -3]),
    () => A(6).view([2 ** 32 + 6]),
    () => A(0).view([2 ** 32, 2 ** 32]),
    () => A(6).unflatten(0, [4, -1]),
    () => A(6).expand([7]),
    () => A(6).expand([-1, 6]),
    () => A(2, 3).expand([3]),
    () => A(6).unfold(0, 7, 1),
    () => A(6).split([2, 3]),
    () => A(6).explainView([5]),
  ],
  NOT_VIEWABLE: [
    () => A(3, 4).T.view([12]),
    () => A(3, 1).expand([3, 2]).view([6]),
    () => bytes(16).slice("2:10").view("float32"),
    () => bytes(6).view("float32"),
    () => bytes(2, 6).slice(":, :4").view("float32"),
    () => A(4).flip([0]).view("uint8"),
    () => A().view("uint8"),
    () => A(2, 2).T.viewAsComplex(),
    () => A(5).slice("1:3").viewAsComplex(),
  ],
  DTYPE: [() => A(2).imag(), () => A(2).viewAsReal(), () => bytes(2).viewAsComplex()],
};

for (const [code, calls] of Object.entries(REFUSALS)) {
  scopedTest(`views refused with ${code}`, () => {
    for (const call of calls) throwsCode(call, code, /^[\w()]+: .+/);
  });
}

test("a slice takes what Python's does, however far its bounds lie outside", () => {
  const far = fc.constantFrom(
    2 ** 31,
    -(2 ** 31),
    2 ** 32 + 1,
    -(2 ** 32) - 1,
    2 ** 53,
    -(2 ** 63),
  );
  const integer = fc.oneof(fc.integer({ min: -8, max: 8 }), far);
  const bound = fc.option(integer);
  forAll(
    [fc.nat(6), fc.tuple(bound, bound, integer.filter(Boolean))],
    (size, part) => {
      const text = part.map((value) => (value === null ? "" : BigInt(value))).join(":");
      assert.deepEqual(A(size).slice(text).toArray(), sliceIndices(size, part));
      assert.deepEqual(A(size).slice([part]).toArray(), sliceIndices(size, part));
    },
    1000,
  );
});

test("asStrided is refused exactly when an element lies outside the storage", () => {
  const dims = fc.array(fc.tuple(fc.nat(4), fc.integer({ min: -6, max: 6 })), { maxLength: 3 });
  forAll(
    [dims, fc.integer({ min: -2, max: 21 })],
    (pairs, offset) => {
      const [shape, strides] = [0, 1].map((i) => pairs.map((pair) => pair[i]));
      const positions = positionsOf({ shape, strides, offset });
      const make = () => A(20).slice("5:7").asStrided(shape, strides, offset);
      if (positions.some((at) => at < 0 || at >= 20)) throwsCode(make, "OUT_OF_BOUNDS");
      else assert.deepEqual(valuesOf(make()), positions);
    },
    500,
  );
});

scopedTest("addressesOf needs no storage", () => {
  const layout = { shape: [2, 2], strides: [2 ** 40, -3], offset: 1 };
  assert.deepEqual(sw.addressesOf(layout), Float64Array.of(1, -2, 2 ** 40 + 1, 2 ** 40 - 2));
  throwsCode(() => sw.addressesOf({ ...layout, strides: [1] }), "ARGUMENT");
  throwsCode(() => sw.addressesOf({ ...layout, shape: [2 ** 20, 2 ** 20] }), "OUT_OF_MEMORY");
});

scopedTest("explainView resolves -1, and gives the reason in words", () => {
  const { reason, ...facts } = A(3, 1, 4).T.explainView(-1);
  assert.deepEqual(facts, { viewable: false, shape: [12], strides: null, axes: [0, 2] });
  assert.match(reason, /axes 0 and 2.*reshape\(\)/);
});

scopedTest("changing an array that a tensor gave out does not change the tensor", () => {
  const tensor = A(2, 3);
  tensor.shape[0] = 9;
  tensor.strides[0] = 9;
  assert.deepEqual(layoutOf(tensor), { shape: [2, 3], strides: [3, 1], offset: 0 });
});
