import assert from "node:assert/strict";
import { test } from "node:test";
import { fixture, playground, runScript } from "./support.js";

const { readLink, LinkError } = playground;

test("version 1 links keep their meaning", () => {
  for (const { fragment, link } of JSON.parse(fixture("links-v1.json"))) {
    assert.deepEqual(readLink(fragment), link);
  }
});

test("a plain link takes all that follows as the script", () => {
  assert.equal(readLink("#code=a+b%0Ac%20=%20a&b % 2").code, "a+b\nc = a&b % 2");
});

test("a link that cannot be read says why", () => {
  for (const [fragment, message] of [
    ["#v=2&code=x", /newer/],
    ["#v=1&length=9&code=x", /cut short/],
    ["#v=1", /cut short/],
    ["#v=1&length=2&code", /cut short/],
    ["#v=1&length=2&code=a%2", /cut short/],
    ["#code=%E2%82", /damaged/],
    [`#code=${"x".repeat(100_001)}`, /longer than 100,000/],
  ]) {
    assert.throws(
      () => readLink(fragment),
      (error) => error instanceof LinkError && message.test(error.message),
    );
  }
});

test("a step or selection that makes no sense is dropped", () => {
  const link = readLink("#v=1&step=-3&tensor=x&index=a,1&later=field&code=x");
  assert.deepEqual(link, { code: "x", step: null, selection: null, embed: false });
});

test("a link's step is on the line that it was on in version 1", () => {
  const script = `import torch
class Net:
    """Its text."""
    size: int = 2
    def run(self, x):
        """More text."""
        pass
        for i in range(2):
            x = x + 1
        return x
with torch.no_grad():
    y = Net().run(torch.ones(2))
if y.ndim: y; print(y)
del y`;
  assert.deepEqual(
    runScript(script).steps.map(({ line }) => line),
    [3, 4, 6, 9, 9, 10, 12, 13, 13, 14],
  );
});
