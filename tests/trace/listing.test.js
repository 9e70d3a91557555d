import assert from "node:assert/strict";
import * as sw from "stridewise";
import { trace, tracedTest } from "./traced-test.js";

tracedTest("a listing shows each step's sizes and dims, and no internal codes", () => {
  const f = trace((x) => [
    sw.eye(2, 3),
    sw.linspace(0, 1, 5),
    sw.zeros([4, 2], { dtype: "int8" }),
    sw.onesLike(x),
    x.select(1, 2),
    x.sum([0, 1]),
    x.movedim([0, 1], [1, 0]),
    x.view("int32"),
  ]);
  f(sw.ones([2, 3]));
  assert.deepEqual(String(f).match(/(?<== )\S+\(.*\)/g), [
    "eye(2, 3)",
    "linspace(0, 1, 5)",
    "zeros([4, 2])",
    "onesLike(%0)",
    "select(%0, 1, 2)",
    "sum(%0, [0, 1])",
    "movedim(%0, [0, 1], [1, 0])",
    "view(dtype)(%0)",
  ]);
});
