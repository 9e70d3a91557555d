// What references.test.js cannot show of einsum(): views, the order of products, and its messages.
import assert from "node:assert/strict";
import * as sw from "stridewise";
import { counting, layoutOf, scopedTest, throwsCode, withRoomFor } from "../support/index.js";
import { underlined } from "./support.js";

scopedTest("one operand with nothing summed is a view", () => {
  const x = counting(3, 1, 3);
  assert.deepEqual(layoutOf(sw.einsum("kji", x)), layoutOf(x.T));
  sw.einsum("iji->ji", x).zero_();
  assert.deepEqual(x.flatten().toArray(), [0, 1, 2, 3, 0, 5, 6, 7, 0]);
  assert.ok(!sw.einsum("ijk->ik", x).sharesStorage(x));
});

scopedTest("products go in an order that keeps them small, however the operands are listed", () => {
  const n = 2000;
  const [tall, wide, vector] = [[n, 2], [2, n], [n]].map((shape) => sw.ones(shape));
  withRoomFor(16 * n * 4, () => {
    assert.equal(sw.einsum("ij,jk,k->i", tall, wide, vector).get(0), 2 * n);
    assert.equal(sw.einsum("i,k,ij,jk->", vector, vector, tall, wide).item(), 2 * n * n);
    assert.equal(sw.einsum("qd,kd,ke->qe", tall, tall, tall).get(0, 0), 2 * n);
    assert.equal(sw.einsum("i,j->", vector, vector).item(), n * n);
  });
});

scopedTest("a long chain of operands works, up to the limit", () => {
  const letters = "abcdefghijklmnopqrstuvwxyz";
  const spec = [...letters.slice(1)].map((letter, i) => letters[i] + letter).join();
  const step = sw.tensor([
    [1, 1],
    [1, 0],
  ]);
  assert.equal(sw.einsum(spec, ...Array(25).fill(step)).get(0, 1), 75025);
  const many = (count) =>
    sw.einsum(Array(count).fill("i").join(), ...Array(count).fill(sw.ones([3])));
  assert.equal(many(64).item(), 3);
  throwsCode(() => many(65), "ARGUMENT", /64 at most/);
});

scopedTest("operands of different dtypes are promoted", () => {
  const product = sw.einsum(
    "i,i",
    sw.tensor([1, 2], { dtype: "int8" }),
    sw.tensor([0.5, 2], { dtype: "float64" }),
  );
  assert.deepEqual([product.dtype, product.item()], ["float64", 4.5]);
});

scopedTest("a product too large for memory or for a rank is refused", () => {
  const long = sw.ones([1]).expand([2 ** 30]);
  throwsCode(() => sw.einsum("i,j,k", long, long, long), "OUT_OF_MEMORY");
  const nine = sw.ones(Array(9).fill(1));
  throwsCode(() => sw.einsum("abcdefghi,jklmnopqr", nine, nine), "SHAPE", /18 dims/);
});

// The part of each spec that the message must underline stands in square brackets.
for (const [marked, code, message] of [
  ["ij,j[1]->i", "ARGUMENT", /"1" does not belong/],
  ["ij,jk[-]ik", "ARGUMENT", /"-" does not belong/],
  ["ij,jk->i[,]k", "ARGUMENT", /"," does not belong/],
  ["i[α],αk", "ARGUMENT", /U\+03B1/],
  ["[ij]->i", "ARGUMENT", /for 1 operand, but got 2/],
  ["[ij,jk,kl]", "ARGUMENT", /for 3 operands, but got 2/],
  ["...i[...],jk", "ARGUMENT", /stands twice/],
  ["ij,jk->i[z]", "ARGUMENT", /z is in the result but in no operand/],
  ["ij,jk->i[i]", "ARGUMENT", /i is in the result twice/],
  ["ij, [jkl] -> i", "SHAPE", /rank 3, but operand 2 has shape \[3, 4\]/],
  ["[i],jk", "SHAPE", /rank 1, but operand 1/],
  ["ij,k[j]", "SHAPE", /j has size 3 in operand 1, but 4 in operand 2/],
  ["...j,[...]k", "SHAPE", /\.\.\. has size 2 in operand 1, but 3 in operand 2/],
  ["i[i],jk", "SHAPE", /diagonal of operand 1, but dims 0 and 1 of shape \[2, 3\] differ/],
]) {
  scopedTest(`the error for ${marked}`, () => {
    const spec = marked.replace(/[[\]]/g, "");
    const error = throwsCode(() => sw.einsum(spec, counting(2, 3), counting(3, 4)), code, message);
    assert.equal(underlined(error), marked);
  });
}
