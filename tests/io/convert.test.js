// A conversion keeps every value, or says which it did not.
import assert from "node:assert/strict";
import fs from "node:fs";
import { zipSync } from "fflate";
import * as sw from "stridewise";
import { writeNpy } from "stridewise/io";
import { load, save } from "stridewise/node";
import { counting, scopedTest, throwsCode } from "../support/index.js";
import {
  assertSame,
  converted,
  fixturePath,
  listing,
  run,
  safetensorsWith,
  tempFolder,
} from "./support.js";

scopedTest(
  "a floating --dtype names the integers it casts, and --float-dtype spares them",
  (context) => {
    const path = tempFolder(context);
    const record = {
      weight: counting(2),
      ids: sw.tensor([500n, 501n, 502n, 503n]),
      mask: sw.tensor([true]),
    };
    save(path("a.pt"), record);
    const files = [path("a.pt"), path("b.safetensors")];
    const { status, stdout, stderr } = run("convert", ...files, "--dtype", "bfloat16", "--quiet");
    assert.deepEqual([status, stdout], [0, ""]);
    assert.match(
      stderr,
      /warning: .*"ids", "mask"; --float-dtype bfloat16.*\n.*values change in: "ids"\n$/,
    );

    assert.deepEqual(converted(...files, "--float-dtype", "bfloat16").warnings, []);
    const { get } = load(files[1]);
    assertSame(get("weight"), record.weight.to("bfloat16"));
    assertSame(get("ids"), record.ids);
    assertSame(get("mask"), record.mask);
  },
);

scopedTest("any cast warns if it does more than round floats", (context) => {
  const path = tempFolder(context);
  const cases = [
    [[300], "int32", "uint8", /values change/],
    [[-1], "int8", "uint8", /values change/],
    [[2 ** 24 + 1], "int32", "float32", /values change/],
    [[0.5], "float32", "int32", /values change/],
    [[Number.NaN], "float32", "int32", /values change/],
    [[2], "uint8", "bool", /values change/],
    [[Number.NaN, -1e6], "float32", "float16", /overflow to infinity/],
    [[{ re: 1, im: 1e300 }], "complex128", "complex64", /overflow to infinity/],
    [[{ re: 1, im: 2 }], "complex64", "float32", /lose their imaginary part/],
    [[0.1, Number.NaN, -Infinity], "float64", "float16", /^$/],
    [[0, 255], "float32", "uint8", /^$/],
    [[0, 255], "uint8", "float32", /^$/],
    [[7], "uint64", "complex64", /^$/],
  ];
  for (const [values, from, to, warning] of cases) {
    save(path("a.npy"), sw.tensor(values, { dtype: from }));
    const { warnings } = converted(path("a.npy"), path("b.npy"), "--dtype", to);
    assert.match(warnings.join(), warning, `${from} to ${to}`);
  }
});

scopedTest("8-bit floats are listed and converted by value", (context) => {
  const path = tempFolder(context);
  const header = { w: { dtype: "F8_E4M3", shape: [3], data_offsets: [0, 3] } };
  fs.writeFileSync(path("a.safetensors"), safetensorsWith(header, [56, 192, 48]));
  assert.match(listing(path("a.safetensors")), /F8_E4M3 .* 1, -2, 0\.5$/);
  const cases = [
    [[], "float32", [1, -2, 0.5]],
    [["--dtype", "float64"], "float64", [1, -2, 0.5]],
    [["--float-dtype", "float16", "--slice", "1:"], "float16", [-2, 0.5]],
    [["--raw-dtype", "uint8"], "uint8", [56, 192, 48]],
  ];
  for (const [options, dtype, values] of cases) {
    converted(path("a.safetensors"), path("b.npy"), ...options);
    assertSame(load(path("b.npy")), sw.tensor(values, { dtype }));
  }
});

scopedTest("a .npz with other files in it is listed and converted", (context) => {
  const path = tempFolder(context);
  const junk = Buffer.from("{}");
  fs.writeFileSync(
    path("a.npz"),
    zipSync({ "a.npy": writeNpy(counting(2)), "__MACOSX/._a.npy": junk, "meta.json": junk }),
  );
  const { status, stdout } = run("inspect", path("a.npz"));
  assert.equal(status, 0);
  assert.match(stdout, /1 array.*left out: "meta\.json"\n$/s);
  assert.match(converted(path("a.npz"), path("b.npy")).summary.join(), /left out: "meta\.json"/);
  assertSame(load(path("b.npy")), counting(2));
});

scopedTest("a checkpoint converts to every format, with its NumPy arrays", (context) => {
  const path = tempFolder(context);
  const input = fixturePath("torch/training.ckpt");
  const original = load(input);
  for (const name of ["a.npz", "a.safetensors", "a.pt"]) {
    assert.match(
      converted(input, path(name)).summary.join(),
      /shared a storage now each have a copy/,
    );
    const copy = load(path(name));
    assert.deepEqual(copy.names, [...original.names, ...original.otherNames]);
    for (const member of copy.names) assertSame(copy.get(member), original.get(member));
  }
  const { epoch, format } = load(path("a.safetensors")).metadata;
  assert.deepEqual([epoch, format], ["3", "pt"]);
});

scopedTest(
  "a tensor with no elements of its own is left out aloud, or refused by name",
  (context) => {
    const path = tempFolder(context);
    const files = [fixturePath("torch/kinds.pt"), path("a.npz")];
    throwsCode(() => converted(...files), "DTYPE", /"half_complex".*"complex32"/);
    const { warnings } = converted(...files, "--skip", "half_complex");
    assert.match(warnings.join(), /left out.*"meta", "coo", "csr"/);
    const { get } = load(files[1]);
    assert.deepEqual(get("coo.values").toArray(), [1, -2, 0.5, 4]);
    assert.deepEqual(get("conjugate").toArray(), [{ re: 1, im: -2 }]);
    assert.deepEqual(get("per_channel").toArray()[0], [1, -2, 0.5]);
    throwsCode(() => converted(...files, "--name", "meta"), "NO_DATA", /a meta tensor/);
    throwsCode(() => converted(...files, "--name", "coo"), "DTYPE", /read the tensor's parts/);
    throwsCode(() => converted(...files, "--skip", "typo"), "ARGUMENT", /no member "typo"/);
  },
);

scopedTest(
  "what a module holds outside its state_dict is left out aloud, or taken by name",
  (context) => {
    const output = tempFolder(context)("a.npz");
    const input = fixturePath("torch/module.pt");
    assert.match(
      converted(input, output).summary.join(),
      /left out unless --name.*"cache", "plain"/,
    );
    assert.deepEqual(load(output).names, load(input).names);
    converted(input, output, "--name", "cache");
    assert.deepEqual(load(output).get("cache").toArray(), [1, 1]);
  },
);
