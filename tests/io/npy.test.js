import assert from "node:assert/strict";
import * as sw from "stridewise";
import { readNpy, readNpz, writeNpy } from "stridewise/io";
import { counting, layoutOf, scopedTest, throwsCode, withRoomFor } from "../support/index.js";
import { assertSame, fixture, npyHeader, npyWith } from "./support.js";

scopedTest("Fortran order gives column-major strides on a fresh storage", () => {
  const tensor = readNpy(fixture("fortran.npy"));
  assert.deepEqual(layoutOf(tensor), { shape: [2, 3, 4], strides: [1, 2, 6], offset: 0 });
  assert.equal(tensor.version, 0);
  assert.equal(tensor.requiresGrad_().isLeaf, true);
});

scopedTest("headers may differ in spacing, quoting, key order and padding", () => {
  const headers = [
    "{'descr':'|u1','fortran_order':False,'shape':(2,)}",
    '{ "shape" : ( 2L , ) ,\n\t"descr" : "<u1" , "fortran_order" : True , }\r\n',
    "{'descr': '=u1', 'fortran_order': False, 'shape': (2)}\0\0\0\n",
    "{'descr': np.str_('|u1'), 'fortran_order': np.False_, 'shape': (np.int64(2),)}",
    npyHeader("|u1", "(numpy.uint32(2), )"),
    npyHeader("B", "(2,)"),
    npyHeader("uint8", "(2,)"),
    npyHeader(">u1", "(2,)"),
  ];
  for (const header of headers) {
    assertSame(readNpy(npyWith(header, [7, 9])), sw.tensor(Uint8Array.of(7, 9)));
  }
  const long = npyWith(npyHeader("|u1", "(2,)").padEnd(2 ** 20), [7, 9], 2);
  assert.deepEqual(readNpy(long).toArray(), [7, 9]);
});

scopedTest("any byte but 0 is true", () => {
  const flags = readNpy(npyWith(npyHeader("|b1", "(3,)"), [0, 2, 255]));
  assert.deepEqual([...flags.toBytes()], [0, 1, 1]);
});

scopedTest("the dtype option says what raw elements are, and converts nothing", () => {
  const bytes = fixture("bfloat16.npy");
  throwsCode(() => readNpy(bytes), "DTYPE", /"\|V2".*pass \{dtype: "bfloat16"\}/);
  const tensor = readNpy(bytes, { dtype: "bfloat16" });
  assertSame(tensor, sw.tensor([1, -2.5, 3e38, 0.1], { dtype: "bfloat16", shape: [2, 2] }));
  assertSame(readNpy(writeNpy(tensor), { dtype: "bfloat16" }), tensor);
  throwsCode(() => readNpy(bytes, { dtype: "float32" }), "DTYPE", /are not float32/);

  const halves = fixture("dtypes/float16.npy");
  assert.equal(readNpy(halves, { dtype: "float16" }).dtype, "float16");
  throwsCode(() => readNpy(halves, { dtype: "bfloat16" }), "DTYPE", /"<f2", are not bfloat16/);
});

scopedTest("an unsupported element type is named", () => {
  const archive = readNpz(fixture("unsupported.npz"));
  const messages = {
    object: /"\|O", are pickled Python objects/,
    unicode: /"<U2", are strings/,
    bytes: /"\|S1", are strings/,
    record: /are records/,
    date: /"<M8\[D\]", are of no supported dtype/,
  };
  for (const [name, message] of Object.entries(messages)) {
    throwsCode(() => archive.get(name), "DTYPE", message);
  }
  throwsCode(() => readNpy(npyWith(npyHeader("", "()"))), "DTYPE", /"", are of no supported/);
});

scopedTest("a broken header is FORMAT, and says what it lacks", () => {
  const cases = [
    ["[1, 2]", /byte 10: it needs a dict/],
    ["{'descr': '<f4', 'shape': ()}", /the keys descr, fortran_order and shape/],
    [`{'more': 1, ${npyHeader("<f4", "()").slice(1)}`, /the keys/],
    ["{'descr': 4}", /a dtype/],
    ["{'descr': [('a', '<f4')", /a dtype/],
    ["{'descr': '<f4' 'shape': ()}", /a comma/],
    ["{'fortran_order': 1}", /True or False/],
    [`${npyHeader("<f4", "()")}x`, /only padding/],
    ...["(-1,)", "(1.5,)", "(,)", "(1 2)", "3", `(0, ${"9".repeat(30)})`].map((shape) => [
      npyHeader("<f4", shape),
      /a tuple of sizes/,
    ]),
    [npyHeader("<f4", "(4294967296, 4294967296, 4)"), /more elements than 64 bits/],
  ];
  for (const [header, message] of cases) {
    throwsCode(() => readNpy(npyWith(header, new Uint8Array(8))), "FORMAT", message);
  }
  throwsCode(() => readNpy(npyWith(npyHeader("|u1", "()"), [0], 4)), "FORMAT", /version 4\.0/);
});

scopedTest("a file that is cut short anywhere is FORMAT", () => {
  const bytes = fixture("dtypes/int16.npy");
  for (let size = 0; size < bytes.length; size++) {
    throwsCode(() => readNpy(bytes.subarray(0, size)), "FORMAT");
  }
  throwsCode(() => readNpy(bytes.subarray(0, 50)), "FORMAT", /takes 128 bytes.*cut short at 50/);
  throwsCode(() => readNpy(bytes.subarray(0, -1)), "FORMAT", /takes 48 bytes, but only 47/);
});

scopedTest("limits and declared sizes are checked before anything is allocated", () => {
  withRoomFor(0, () => {
    throwsCode(() => readNpy(npyWith(npyHeader("<f8", "(100000, 100000)"))), "FORMAT", /cut short/);
    throwsCode(
      () => readNpy(npyWith(" ".repeat(2 ** 20 + 1), [], 2)),
      "FORMAT",
      /limit of 1048576/,
    );
    throwsCode(
      () => readNpy(npyWith(npyHeader("|u1", `(${"1,".repeat(17)})`), [0])),
      "SHAPE",
      /17 dims/,
    );
    throwsCode(() => readNpy(fixture("vector.npy")), "OUT_OF_MEMORY", /^readNpy: no room/);
  });
});

scopedTest("a view larger than the room in the heap is written in pieces", () => {
  const tile = counting(3, 1, 700);
  for (const shape of [
    [1, 3, 1001, 700],
    [2, 3, 600, 700],
  ]) {
    const view = tile.flip(2).expand(shape);
    const bytes = withRoomFor(0, () => writeNpy(view));
    assertSame(readNpy(bytes), view);
  }
});

scopedTest("a file may lie in the heap that reading it grows", () => {
  const home = sw.tensor(writeNpy(counting(2 ** 20)));
  const before = sw.memory().heapBytes;
  while (sw.memory().heapBytes === before) {
    const inHeap = home.withData((data) => data);
    assert.equal(readNpy(inHeap).get(-1), 2 ** 20 - 1);
  }
});
