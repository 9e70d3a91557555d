// demo/node/image.js, against what NumPy makes of the same images.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { PNG } from "pngjs";
import * as sw from "stridewise";
import { load, save } from "stridewise/node";
import { counting, scopedTest } from "../support/index.js";
import { assertNear, numbersOf } from "../support/observe.js";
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

scopedTest("a colour map and a mask go through indexing, and then the SIMD copy", (context) => {
  const path = tempFolder(context);
  const [width, height] = [256, 40];
  const write = (name, pixel) => {
    const data = Buffer.from(
      Array.from({ length: width * height }, (_, i) =>
        pixel(i % width, Math.floor(i / width)),
      ).flat(),
    );
    writeFileSync(path(name), PNG.sync.write({ width, height, data }));
  };
  write("ramp.png", (x) => [x, x, x, 255]);
  write("mask.png", (_, y) => [y === 1 ? 0 : 9, 0, 0, y === 2 ? 0 : 255]);
  const { stdout, stderr } = run(
    path(),
    "ramp.png",
    "out.png",
    "--colormap=heat",
    "--mask=mask.png",
    "--crop=:,:",
  );
  assert.match(stdout, /one copy: kernel .*SIMD/, stderr);
  const { data } = PNG.sync.read(readFileSync(path("out.png")));
  const mirrored = (x, y) => [...data.subarray(4 * (y * width + 255 - x)).subarray(0, 3)];
  assert.deepEqual(
    [0, 17, 85, 170, 255].map((x) => mirrored(x, 3)),
    [
      [0, 0, 0],
      [40, 0, 0],
      [200, 0, 0],
      [255, 200, 0],
      [255, 255, 255],
    ],
  );
  assert.deepEqual(
    [0, 1, 2].map((y) => mirrored(85, y)[0]),
    [200, 0, 0],
  );
});

scopedTest("an image is resized and normalised, without its alpha", (context) => {
  const path = tempFolder(context);
  const pixels = [
    [
      [0, 51, 255, 7],
      [102, 51, 255, 7],
    ],
  ];
  save(path("in.npy"), sw.tensor(pixels, { dtype: "uint8" }));
  const normalised = (...options) => {
    assert.equal(run(path(), "in.npy", "out.npy", "--crop=:,:", ...options).stderr, "");
    return load(path("out.npy"));
  };
  const wide = normalised("--resize", "1x4", "--mean", "(0, 0.2, 0.5)", "--std", "0.5");
  assert.deepEqual(wide.shape, [3, 1, 4]);
  assertNear(numbersOf(wide), [0.8, 0.6, 0.2, 0, 0, 0, 0, 0, 1, 1, 1, 1], 1e-6);
  const imagenet = [(0.2 - 0.485) / 0.229, (0.2 - 0.456) / 0.224, (1 - 0.406) / 0.225];
  assertNear(numbersOf(normalised("--resize", "1", "--normalize")), imagenet, 1e-6);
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
