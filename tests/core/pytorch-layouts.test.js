// At the edges of every view's arguments, the layouts and the refusals are PyTorch's.
import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import * as sw from "stridewise";
import { layoutOf, readFixture, scopedTest } from "../support/index.js";

const { storageSize, sources } = readFixture(new URL("fixtures/layouts.json.gz", import.meta.url));

function outcome(tensor, [name, ...args]) {
  try {
    const result = tensor[name](...args);
    return Array.isArray(result) ? result.map(layoutOf) : layoutOf(result);
  } catch (error) {
    if (!(error instanceof sw.StridewiseError)) throw error;
    return null;
  }
}

for (const { shape, strides, offset, calls } of sources) {
  scopedTest(`views of shape [${shape}] with strides [${strides}]`, () => {
    const tensor = sw.zeros([storageSize]).asStrided(shape, strides, offset);
    const differences = calls
      .map(([call, expected]) => ({ call, expected, actual: outcome(tensor, call) }))
      .filter(({ expected, actual }) => !isDeepStrictEqual(actual, expected));
    assert.deepEqual(
      differences.map((difference) => JSON.stringify(difference)),
      [],
    );
  });
}
