// Times views and arithmetic on square float32 matrices, and a replayed chain of small ops.
/** @import { AnyLibrary, Operation, Row, Values } from "./types.js" */
/** @import { Tensor } from "../web/index.js" */
import { scope, trace } from "../web/index.js";
import { library as product } from "./libraries/stridewise.js";
import { maker, race } from "./measure.js";
import { check, fractions } from "./model.js";

const TOLERANCE = 1e-4;

/** @type {(count: number, term: (k: number) => number) => number} */
function sum(count, term) {
  let total = 0;
  for (let k = 0; k < count; k++) total += term(k);
  return total;
}

/**
 * The value at row `i` and column `j` of each result. A sum has one row.
 * @type {Record<Operation, (a: Values, b: Values, n: number, i: number, j: number) => number>}
 */
const DEFINITIONS = {
  view: (a, _, n, i, j) => a[j * n + i],
  add: (a, b, n, i, j) => a[i * n + j] + b[i * n + j],
  addTransposed: (a, _, n, i, j) => a[i * n + j] + a[j * n + i],
  addRow: (a, b, n, i, j) => a[i * n + j] + b[j],
  exp: (a, _, n, i, j) => Math.exp(a[i * n + j]),
  sumDown: (a, _, n, _i, j) => sum(n, (k) => a[k * n + j]),
  sumAcross: (a, _, n, _i, j) => sum(n, (k) => a[j * n + k]),
  matmul: (a, b, n, i, j) => sum(n, (k) => a[i * n + k] * b[k * n + j]),
};

/** @type {[name: string, operation: Operation, side: number][]} */
const CASES = [
  ["a view, made and disposed", "view", 8],
  ["add 8x8", "add", 8],
  ["a.add(a.T) 8x8", "addTransposed", 8],
  ["add a row 8x8", "addRow", 8],
  ["add 1024x1024", "add", 1024],
  ["a.add(a.T) 1024x1024", "addTransposed", 1024],
  ["add a row 1024x1024", "addRow", 1024],
  ["exp 1024x1024", "exp", 1024],
  ["sum(0) 1024x1024", "sumDown", 1024],
  ["sum(1) 1024x1024", "sumAcross", 1024],
  ["matmul 512x512", "matmul", 512],
];

/** @type {(libraries: AnyLibrary[], filter: RegExp) => Promise<Row[]>} */
export async function timeOperations(libraries, filter) {
  const rows = [];
  for (const [name, operation, n] of CASES.filter(([name]) => filter.test(name))) {
    const shapeB = operation === "addRow" ? [n] : [n, n];
    const [a, b] = [fractions([n, n], 1), fractions(shapeB, 7)];
    const expected = new Float64Array(operation.startsWith("sum") ? n : n * n).map((_, at) =>
      DEFINITIONS[operation](a, b, n, Math.floor(at / n), at % n),
    );
    const inputs = libraries.map((library) => [library.load(a, [n, n]), library.load(b, shapeB)]);
    const contenders = [];
    for (const [i, library] of libraries.entries()) {
      const [x, y] = inputs[i];
      /** @param {ArrayLike<number>} actual */
      const verify = (actual) => check(`${library.name}: ${name}`, actual, expected, TOLERANCE);
      // A lazy library's view is complete as it is.
      const runner = operation === "view" ? { ...library, finish: undefined } : library;
      for (const way of library.operations[operation] ?? []) {
        contenders.push(await maker(runner, () => way(x, y), verify));
      }
    }
    rows.push({ name, times: await race(contenders) });
    for (const [i, library] of libraries.entries())
      inputs[i].forEach((x) => void library.release(x));
  }
  return rows;
}

/** @type {(x: Tensor, y: Tensor) => Tensor} */
function fiftyOps(x, y) {
  for (let i = 0; i < 10; i++) x = x.mul(y).add(y).relu().sub(y).mul(0.5);
  return x;
}

/** @returns {Promise<Row[]>} */
export async function timeReplay() {
  const [x, y] = [1, 7].map((seed) => product.load(fractions([8, 8], seed), [8, 8]));
  const traced = trace(fiftyOps);
  const plain = () => scope(() => fiftyOps(x, y));
  const expected = scope(() => product.read(plain()));
  /** @param {ArrayLike<number>} actual */
  const verify = (actual) => check("the chain of ops", actual, expected);
  const times = await race([
    await maker({ ...product, name: "plain" }, plain, verify),
    await maker({ ...product, name: "replayed" }, () => traced(x, y), verify),
  ]);
  for (const owned of [traced, x, y]) owned.dispose();
  return [{ name: "a chain of 50 ops on 8x8", times }];
}
