// Chains of views, and what can be asked of them, against the index model.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as sw from "stridewise";
import { forAll, layoutOf, throwsCode } from "../support/index.js";
import { decode, dtypes, gather, noise, valuesOf } from "./model/elements.js";
import {
  chains,
  choices,
  chooser,
  follow,
  hasStrides,
  indicesOf,
  positionsOf,
  product,
} from "./model/views.js";

const followOnRamp = (chain) => follow(sw.arange(product(chain.shape)), chain);

test("a chain of views reaches the elements that the model names", () => {
  forAll(
    [chains],
    (chain) => {
      const base = sw.arange(product(chain.shape));
      const { view, shape, positions } = follow(base, chain);
      assert.deepEqual(
        [view.shape, view.ndim, view.numel],
        [shape, shape.length, positions.length],
      );
      assert.deepEqual(valuesOf(view), positions);
      assert.deepEqual(positionsOf(view), positions);
      assert.deepEqual([...sw.addressesOf(view)], positions);
      assert.equal(
        view.isContiguous(),
        positions.every((at, i) => at === positions[0] + i),
      );
      assert.ok(view.sharesStorage(base));
      assert.equal(view.overlaps(base), positions.length > 0);
      assert.equal(view.version, 0);
    },
    1000,
  );
});

test("a chain gives a meta tensor the layout that it gives a real one", () => {
  forAll([chains], (chain) => {
    const { view } = follow(sw.empty([product(chain.shape)], { device: "meta" }), chain);
    const real = followOnRamp(chain).view;
    assert.deepEqual(layoutOf(view), layoutOf(real));
    assert.deepEqual(layoutOf(view.clone()), layoutOf(real.clone()));
    assert.equal(view.contiguous().device, "meta");
  });
});

test("every read and copy of a view keeps its bits, in logical order, at every dtype", () => {
  forAll(
    [chains, dtypes],
    (chain, dtype) => {
      const base = noise(product(chain.shape), dtype);
      const { view, shape, positions } = follow(base, chain);
      const bytes = gather(base.toBytes(), positions, dtype);
      const copied = sw.empty(shape, { dtype }).copy_(view);
      for (const same of [view, view.contiguous(), view.clone(), view.flatten(), copied]) {
        assert.deepEqual(same.toBytes(), bytes);
      }
      const values = decode(bytes, dtype);
      assert.deepEqual(valuesOf(view), values);
      assert.deepEqual(
        indicesOf(shape).map((index) => view.get(...index)),
        values,
      );
    },
    400,
  );
});

test("view works exactly when some strides would; explainView and reshape agree", () => {
  forAll(
    [chains, choices],
    (chain, numbers) => {
      const { view, positions } = followOnRamp(chain);
      const shape = chooser(numbers).factors(positions.length);
      const viewable = hasStrides({ shape, positions });
      const explanation = view.explainView(shape);
      const reshaped = view.reshape(shape);
      assert.deepEqual([explanation.viewable, explanation.shape], [viewable, shape]);
      assert.equal(reshaped.sharesStorage(view), viewable);
      assert.deepEqual(valuesOf(reshaped), positions);
      if (viewable) {
        assert.deepEqual(view.view(shape).strides, explanation.strides);
        return;
      }
      const [outer, inner] = explanation.axes;
      throwsCode(() => view.view(shape), "NOT_VIEWABLE", RegExp(`axes ${outer} and ${inner}`));
      assert.notEqual(view.strides[outer], view.strides[inner] * view.shape[inner]);
      assert.ok(reshaped.isContiguous());
    },
    1000,
  );
});

test("clone and to keep the order of the dims, with positive strides and no gaps", () => {
  forAll(
    [chains],
    (chain) => {
      const { view, shape, positions } = followOnRamp(chain);
      const long = [...shape.keys()].filter((dim) => shape[dim] > 1);
      const steps = view.strides.map(Math.abs);
      for (const copy of [view.clone(), view.to("int16")]) {
        assert.ok(!copy.sharesStorage(view));
        assert.deepEqual([copy.offset, copy.version, copy.storage.nbytes], [0, 0, copy.nbytes]);
        assert.equal(new Set(positionsOf(copy)).size, positions.length);
        if (positions.length === 0) continue;
        assert.ok(copy.strides.every((stride) => stride > 0));
        if (long.some((dim) => steps[dim] === 0)) {
          assert.ok(copy.isContiguous());
          continue;
        }
        for (const a of long) {
          for (const b of long)
            if (steps[a] < steps[b]) assert.ok(copy.strides[a] < copy.strides[b]);
        }
      }
    },
    400,
  );
});

test("a copy plan moves each byte once, and planning changes nothing", () => {
  forAll([chains, dtypes], (chain, dtype) => {
    const { view } = follow(sw.empty([product(chain.shape)], { dtype }), chain);
    const plan = view.copyPlan();
    assert.deepEqual([plan.bytes, plan.casts, view.version], [view.nbytes, false, 0]);
    if (view.numel === 0) return;
    assert.equal(product(plan.shape) * plan.elementBytes, view.nbytes);
    const written = positionsOf({ ...plan, strides: plan.destinationByteStrides, offset: 0 });
    // A loop may run backwards, so the lowest position need not be 0.
    written.sort((a, b) => a - b);
    assert.deepEqual(
      written,
      written.map((_, i) => written[0] + i * plan.elementBytes),
    );
  });
});

test("view(dtype) names the same bytes, or is refused by the rule", () => {
  forAll(
    [chains, dtypes, dtypes],
    (chain, from, to) => {
      const { view } = follow(noise(product(chain.shape), from), chain);
      const ratio = sw.itemSizes[to] / sw.itemSizes[from];
      const { shape, strides, offset } = view;
      const isRun = strides.at(-1) === 1 || shape.at(-1) === 1;
      const divides = [shape.at(-1), offset, ...strides.slice(0, -1)].every((n) => n % ratio === 0);
      if (ratio !== 1 && !(isRun && divides)) {
        throwsCode(() => view.view(to), "NOT_VIEWABLE");
        return;
      }
      const seen = view.view(to);
      assert.deepEqual(seen.toBytes(), view.toBytes());
      assert.deepEqual([seen.dtype, seen.offset], [to, offset / ratio]);
      assert.deepEqual(valuesOf(seen), decode(view.toBytes(), to));
    },
    800,
  );
});

test("the complex views name the parts of any complex view", () => {
  forAll([chains], (chain) => {
    const base = sw.arange(2 * product(chain.shape)).view("complex64");
    const { view, positions } = follow(base, chain);
    assert.deepEqual(
      valuesOf(view.real()),
      positions.map((at) => 2 * at),
    );
    assert.deepEqual(
      valuesOf(view.imag()),
      positions.map((at) => 2 * at + 1),
    );
    assert.deepEqual(
      valuesOf(view.viewAsReal()),
      positions.flatMap((at) => [2 * at, 2 * at + 1]),
    );
    assert.deepEqual(layoutOf(view.viewAsReal().viewAsComplex()), layoutOf(view));
  });
});
