// demo/node/image.js, against what NumPy makes of the same images.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { load, save } from "stridewise/node";
import { counting, scopedTest } from "../support/index.js";
import { assertSame, fixture, fixturePath, tempFolder } from "./support.js";

const SCRIPT = fileURLToPath(new URL("../../demo/node/image.js", import.meta.url));

const run = (cwd, ...args) =>
  spawnSync(process.execPath, [SCRIPT, ...args], { cwd, encoding: "utf8" });

scopedTest("every kind of PNG is cropped, mirrored and made channels-first", (context) => {
  const path = tempFolder(context);
  const expected = load(fixturePath("images/expected.npz"));
  for (const name of expected.names) {
    writeFileSync(
      path("in.png"),
      Buffer.concat([fixture(`images/${name}.png`), Buffer.from("trailer")]),
    );
    const { stdout, stderr } = run(path(), "in.png");
    assert.match(stdout, /^(.* storage 1\n){4}float32 .* storage 2\none copy: kernel "\w/, stderr);
    assertSame(load(path("in-chw.npy")), expected.get(name));
  }
});

scopedTest("a .npy may be one plane or a batch", (context) => {
  const path = tempFolder(context);
  const [plane, batch] = [counting(4, 5), counting(2, 4, 5, 3).to("int16")];
  const cases = [
    [plane, plane.slice("None, 1:3, :0:-1")],
    [batch, batch.slice(":, 1:3, :0:-1").permute(0, 3, 1, 2).to("float32")],
  ];
  for (const [input, expected] of cases) {
    save(path("in.npy"), input);
    assert.equal(run(path(), "in.npy", "out.npy", "--crop", "1:3, 1:").status, 0);
    assertSame(load(path("out.npy")), expected);
  }
});

scopedTest("what is no image gets one line, and no output", (context) => {
  const path = tempFolder(context);
  writeFileSync(path("cut.png"), fixture("images/RGB.png").subarray(0, 100));
  save(path("waves.npy"), counting(2, 2).to("complex64"));
  for (const [input, message] of [
    [fixturePath("vector.npy"), "shape [24] has no height and width\n"],
    ["cut.png", "the PNG is cut short\n"],
    ["waves.npy", "float32 cannot hold complex64\n"],
  ]) {
    const { status, stderr } = run(path(), input);
    assert.deepEqual([status, stderr], [1, message]);
  }
  assert.deepEqual(readdirSync(path()).sort(), ["cut.png", "waves.npy"]);
});
