// Whatever a public call is given, it works or throws a StridewiseError that changes nothing.
import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "node:util";
import fc from "fast-check";
import * as sw from "stridewise";
import {
  counting as A,
  forAll,
  liveCounts,
  noLeak,
  scopedTest,
  throwsCode,
  withRoomFor,
} from "../support/index.js";
import { CALLS, tensorsIn, undo } from "./public-calls.js";

const CODES =
  /^(ARGUMENT|SHAPE|INDEX|DTYPE|NOT_VIEWABLE|NOT_CONTIGUOUS|OUT_OF_BOUNDS|SELF_OVERLAP|AUTOGRAD|NO_DATA|DISPOSED|OUT_OF_MEMORY|FORMAT)$/;

function disposedTensor() {
  const tensor = A(2);
  tensor.dispose();
  return tensor;
}

function detachedArray() {
  const array = new Uint8Array(8);
  structuredClone(array, { transfer: [array.buffer] });
  return array;
}

const ODD_VALUES = [
  ...[
    undefined,
    null,
    true,
    Number.NaN,
    1 / 0,
    -1,
    0.5,
    2 ** 32,
    -(2 ** 63),
    1e300,
    2n ** 64n,
    Symbol("odd"),
  ],
  ...["", "1", "constructor", "é\0\ud800", [], [[]], Array(2), [null], ["1"], [2 ** 31, 2 ** 31]],
  ...[
    {},
    Object.create(null),
    { length: 2 },
    { re: 1 },
    new Map(),
    new Date(0),
    Object(1),
    Promise.resolve(),
  ],
  ...[new ArrayBuffer(3), new DataView(new ArrayBuffer(8)), Float64Array.of(0.5), detachedArray()],
  ...[() => {}, async () => {}],
].map((value) => () => value);
const ODD_TENSORS = [
  disposedTensor,
  () => Object.create(sw.Tensor.prototype),
  () => new Proxy(A(2), {}),
  () => A(),
  () => A(0, 2),
  () => A(2).to("meta"),
  () => A(2).to("bool"),
  () => A(2).to("uint64"),
  () => A(2).to("complex128"),
  () => A(1).expand([2, 2]),
];

/** The path to each argument, and to each entry of an array or an options object among them. */
function pathsIn(value) {
  if (!Array.isArray(value) && value?.constructor !== Object) return [];
  return Object.keys(value).flatMap((key) => [
    [key],
    ...pathsIn(value[key]).map((rest) => [key, ...rest]),
  ]);
}

const valueAt = (args, path) => path.reduce((inner, key) => inner[key], args);

function replaceAt(args, path, value) {
  valueAt(args, path.slice(0, -1))[path.at(-1)] = value;
  return args;
}

function stateOf(tensors) {
  const stateOfOne = (t) => [
    t.shape,
    t.strides,
    t.offset,
    t.dtype,
    t.version,
    t.storage.id,
    t.toBytes(),
  ];
  return JSON.stringify([tensors.map((t) => stateOfOne(t).join(";")), liveCounts()]);
}

function assertWorksOrRefuses({ name, call }, args, tensors) {
  const before = stateOf(tensors);
  try {
    undo(
      name,
      withRoomFor(2 ** 16, () => call(...args)),
    );
  } catch (error) {
    const isClear = CODES.test(error.code) && /^[\w() ]+: \S+ \S/.test(error.message);
    if (!(error instanceof sw.StridewiseError && isClear)) {
      assert.fail(`${inspect(args)} gave ${error}`);
    }
    assert.equal(stateOf(tensors), before);
  }
}

/** Calls `check` for each place in each call, and reports all the places that fail. */
function forEachPlace(check) {
  const failures = [];
  for (const entry of CALLS) {
    for (const path of sw.scope(() => pathsIn(entry.makeArguments()))) {
      try {
        noLeak(() => check(entry, path));
      } catch (error) {
        failures.push(`${entry.name} at ${path.join(".")}: ${error.message}`);
      }
    }
  }
  assert.deepEqual(failures, []);
}

test("each odd value, in each place of each call", () => {
  forEachPlace((entry, path) => {
    for (const makeOdd of [...ODD_VALUES, ...ODD_TENSORS]) {
      const args = entry.makeArguments();
      const tensors = tensorsIn(args);
      assertWorksOrRefuses(entry, replaceAt(args, path, makeOdd()), tensors);
    }
  });
});

test("arbitrary values, in several places at once", () => {
  const anything = fc.anything({
    maxDepth: 2,
    withBigInt: true,
    withTypedArray: true,
    withMap: true,
    withNullPrototype: true,
    withSparseArray: true,
    withBoxedValues: true,
  });
  const makers = fc.oneof(
    anything.map((value) => () => value),
    fc.integer({ min: -3, max: 3 }).map((value) => () => value),
    fc.constantFrom(...ODD_TENSORS),
  );
  const changes = fc.array(fc.tuple(fc.nat(), makers), { minLength: 1, maxLength: 3 });
  forAll(
    [fc.noBias(fc.constantFrom(...CALLS)), changes],
    (entry, replacements) => {
      const args = entry.makeArguments();
      const tensors = tensorsIn(args);
      for (const [place, make] of replacements) args[place % (args.length + 1)] = make();
      assertWorksOrRefuses(entry, args, tensors);
    },
    2000,
  );
});

test("NaN, a fraction, undefined or a string where an integer belongs is ARGUMENT", () => {
  forEachPlace(({ name, call, makeArguments }, path) => {
    const original = valueAt(makeArguments(), path);
    if (!Number.isInteger(original)) return;
    const isValue = /^(tensor|full|fullLike|where|fill_|maskedFill_|clamp_?)$/.test(name);
    const isBound = name === "arange" || name === "linspace";
    if ((isValue || isBound) && !path.includes("shape")) return;
    // An argument or a bound of a range may be left off, and an index part may be text.
    const isListed = path.length > 1 && /^\d/.test(path.at(-1)) && name !== "slice";
    for (const odd of [
      Number.NaN,
      0.5,
      ...(name === "slice" ? [] : ["1"]),
      ...(isListed ? [undefined] : []),
    ]) {
      throwsCode(() => call(...replaceAt(makeArguments(), path, odd)), "ARGUMENT");
    }
  });
});

test("a disposed tensor is DISPOSED, in any place of any call", () => {
  forEachPlace(({ name, call, makeArguments }, path) => {
    const args = makeArguments();
    if (!(valueAt(args, path) instanceof sw.Tensor) || name.startsWith("dispose")) return;
    throwsCode(() => call(...replaceAt(args, path, disposedTensor())), "DISPOSED");
  });
});

scopedTest("an argument that would be ignored is refused", () => {
  const x = A(2, 2);
  for (const call of [
    () => x.add(1, { alpha: 2 }),
    () => x.div_(4, { roundingMode: "floor" }),
    () => x.clone({ dtype: "int8" }),
    () => x.softmax(0, { dtype: "float64" }),
    () => x.transpose(0, 1, 2),
  ]) {
    throwsCode(call, "ARGUMENT");
  }
});

scopedTest("assigning an odd value to a property is refused", () => {
  const x = A(2).requiresGrad_();
  for (const odd of [1, "true", {}, []]) {
    for (const key of ["grad", "requiresGrad"])
      throwsCode(() => Reflect.set(x, key, odd), "ARGUMENT");
  }
  assert.deepEqual([x.grad, x.requiresGrad], [null, true]);
  throwsCode(() => new sw.Tensor([1, 2]), "ARGUMENT", /tensor\(/);
});

scopedTest("an argument whose getter calls the library cannot disturb the call", () => {
  const lazily = (object, key, effect) => {
    const value = object[key];
    return Object.defineProperty(object, key, { get: () => [effect(), value][1] });
  };
  const meddle = () => A(4).view([4, 1]).add(A(3));
  const assertRightOrRefused = (call, expected) => {
    try {
      assert.deepEqual(call(), expected);
    } catch (error) {
      if (!["ARGUMENT", "DISPOSED"].includes(error.code)) throw error;
    }
  };
  const x = A(1);
  assertRightOrRefused(() => A(6).view(lazily([2, 3], 1, meddle)).shape, [2, 3]);
  assertRightOrRefused(() => sw.cat(lazily([A(1), A(2)], 1, meddle)).toArray(), [0, 0, 1]);
  for (const effect of [meddle, () => x.dispose()]) {
    assertRightOrRefused(() => x.add(lazily({ re: 1, im: 2 }, "im", effect)).item(), {
      re: 1,
      im: 2,
    });
  }
});
