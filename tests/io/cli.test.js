import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { test } from "node:test";
import * as sw from "stridewise";
import { load, save } from "stridewise/node";
import { progressOn } from "../../web/cli/progress.js";
import { parseCommand, UsageError } from "../../web/cli/usage.js";
import { counting, scopedTest, throwsCode, withRoomFor } from "../support/index.js";
import {
  assertSame,
  COMMAND,
  converted,
  fixture,
  fixturePath,
  listing,
  npyHeader,
  npyWith,
  report,
  run,
  sample,
  tempFolder,
} from "./support.js";

test("help and the version go to standard output", () => {
  const help = run("convert", "--help");
  assert.deepEqual([help.status, help.stderr], [0, ""]);
  assert.match(help.stdout, /stridewise inspect FILE.*--permute DIMS/s);
  assert.match(run("-v").stdout, /^\d+\.\d+\.\d+\n$/);
});

test("a wrong command line says what is wrong, and exits with 2", () => {
  const cases = [
    ["", /give a command/],
    ["show a.npy", /no command "show"/],
    ["inspect", /takes FILE/],
    ["inspect a.npy --frob", /--frob/],
    ["inspect a.npy --dtype int8", /inspect has no option --dtype/],
    ["convert a.npy", /takes IN and OUT/],
    ["convert a.npy b.bin", /must end in/],
    ["convert a.npy b.npy --compress", /needs a \.npz/],
    ["convert a.npy b.npy --dtype f4", /one of bool, .* "f4"/],
    ["convert a.npy b.npy --float-dtype int8", /one of float16, /],
    ["convert a.npy b.npy --dtype int8 --float-dtype float16", /not both/],
    ["convert a.npy b.npy --permute 1,x", /dims with commas/],
  ];
  for (const [line, message] of cases) {
    const parse = () => parseCommand(line.split(" ").filter(Boolean));
    assert.throws(
      parse,
      (error) => error instanceof UsageError && message.test(error.message),
      line,
    );
  }
  const { status, stdout, stderr } = run("show");
  assert.deepEqual([status, stdout], [2, ""]);
  assert.match(stderr, /^stridewise: there is no command.*\n.*--help/);
});

scopedTest("inspect prints a table, with no control character of the file's", (context) => {
  const file = tempFolder(context)("a.safetensors");
  const record = {
    weight: counting(2, 4).div(3),
    "\x1b[2J": sw.tensor(Int32Array.of(1234567)),
    z: sw.tensor({ re: 1, im: -2 }),
  };
  save(file, record, { metadata: { by: "a\nb" } });
  const { status, stdout } = run("inspect", file);
  assert.equal(status, 0);
  assert.deepEqual(stdout.split("\n"), [
    `${file}: safetensors, 3 arrays, 44 B`,
    "metadata by: a\\x0ab",
    "name     dtype      shape   order  size  values",
    "weight   float32    [2, 4]  C      32 B  0, 0.33333, 0.66667, 1, 1.3333, 1.6667, ...",
    "\\x1b[2J  int32      [1]     C      4 B   1234567",
    "z        complex64  []      C      8 B   1-2j",
    "",
  ]);
});

scopedTest(
  "no output holds a character that steers the terminal or reorders its text",
  (context) => {
    const path = tempFolder(context);
    const name = "\u009b\u202e\u2066\u2028\u200b\u{e0041}\x7fé";
    save(path("a.safetensors"), { [name]: sw.tensor([300]) }, { metadata: { [name]: name } });
    const outputs = [
      listing(path("a.safetensors")),
      listing(path("a.safetensors"), "--json"),
      run("inspect", path("a.safetensors"), "--name", "other").stderr,
      run("convert", path("a.safetensors"), path("b.npy"), "--dtype", "int8").stderr,
    ];
    for (const output of outputs) assert.match(output, /^[ -~\n]*\\u202e[ -~\né]*$/);
    assert.equal(JSON.parse(outputs[1]).members[0].name, name);
  },
);

test("output that cannot be written exits with 1", {
  skip: !fs.existsSync("/dev/full"),
}, (context) => {
  const path = tempFolder(context);
  const file = fixturePath("stored.npz");
  const shell = (line) =>
    spawnSync("sh", ["-c", line, process.execPath, COMMAND, file, path("out.npz")], {
      encoding: "utf8",
    });
  const lines = [
    '"$0" "$1" inspect --json "$2" > /dev/full',
    '"$0" "$1" convert "$2" "$3" > /dev/full',
    'ulimit -f 1; "$0" "$1" inspect --json "$2" > "$3"',
  ];
  for (const { status, stderr } of lines.map(shell)) {
    assert.equal(status, 1);
    assert.match(stderr, /^stridewise: (ENOSPC|EFBIG).*\n$/);
  }
  assert.equal(shell('"$0" "$1" inspect "$2" | true').stderr, "");
});

scopedTest(
  "inspect shows a checkpoint's strides, shared storages and unreached bytes",
  (context) => {
    const file = tempFolder(context)("a.pt");
    const base = counting(10, 10);
    save(file, { epoch: 3, row: base.select(0, 2), column: base.select(1, 3), bias: counting(2) });
    assert.deepEqual(listing(file).split("\n"), [
      `${file}: torch, 3 arrays, 88 B`,
      "metadata epoch: 3",
      "name    dtype    shape  strides  offset  storage  size  values",
      "row     float32  [10]   [1]      20      0        40 B  20, 21, 22, 23, 24, 25, ...",
      "column  float32  [10]   [10]     3       0        40 B  3, 13, 23, 33, 43, 53, ...",
      "bias    float32  [2]    [1]      0       1        8 B   0, 1",
      'storage 0: 400 B; shared by "row", "column"; no tensor reaches 324 B',
      "2 storages: 408 B; no tensor reaches 324 B",
    ]);
    assert.deepEqual(report(file, "--name", "row").storages, [
      { storage: 0, nbytes: 400, members: ["row", "column"], unreachedBytes: 324, exact: true },
    ]);
  },
);

scopedTest("a preview is in logical order, for every dtype, byte order and layout", () => {
  const previews = (name) => report(fixturePath(name)).members.map(({ preview }) => preview);
  assert.deepEqual(previews("big_endian_fortran.npz"), previews("stored.npz"));
  assert.deepEqual(report(fixturePath("big_endian_fortran.npz"), "--name", "int64").members, [
    {
      name: "int64",
      dtype: "int64",
      fileDtype: ">i8",
      shape: [2, 3, 4],
      order: "F",
      nbytes: 192,
      preview: ["-9223372036854775808", "9223372036854775807", "2", "3", "4", "5"],
    },
  ]);
  assert.deepEqual(previews("fortran.npy")[0].slice(3, 5), ["Infinity", "NaN"]);
  assert.deepEqual(previews("empty.npy"), [[]]);
});

scopedTest("inspect lists an unsupported member, and reads a raw one when told its dtype", () => {
  assert.match(listing(fixturePath("unsupported.npz")), /unicode +<U2 +\[2\] .*unsupported dtype/);
  const [{ dtype, preview }] = report(
    fixturePath("bfloat16.npy"),
    "--raw-dtype",
    "bfloat16",
  ).members;
  assert.deepEqual([dtype, preview.slice(0, 2)], ["bfloat16", [1, -2.5]]);
});

test("a file that cannot be read exits with 1, and shows no stack", (context) => {
  const path = tempFolder(context);
  const cases = [
    [["inspect", path("missing.npy")], /no such file.*missing\.npy/],
    [["inspect", fixturePath("bzip2.zip")], /member "a": it is compressed with bzip2/],
    [["convert", fixturePath("bfloat16.npy"), path("a.npy")], /pass --raw-dtype bfloat16/],
  ];
  for (const [args, message] of cases) {
    const { status, stderr } = run(...args);
    assert.equal(status, 1);
    assert.match(stderr, /^stridewise: .*\n$/);
    assert.match(stderr, message);
  }
  assert.deepEqual(fs.readdirSync(path()), []);
});

scopedTest("convert slices, permutes and casts, in that order", (context) => {
  const file = tempFolder(context)("out.npy");
  const steps = ["--dtype", "float64", "--permute", "-1,0", "--slice", "-1, ::-1"];
  const { status, stdout, stderr } = run(
    "convert",
    fixturePath("dtypes/int16.npy"),
    file,
    ...steps,
  );
  assert.deepEqual([status, stdout, stderr], [0, `wrote ${file}: float64 [4, 3]\n`, ""]);
  assertSame(load(file), sample("int16").slice("-1, ::-1").T.to("float64"));
});

scopedTest(
  "convert picks members, keeps metadata where it can, and says what NumPy will miss",
  (context) => {
    const path = tempFolder(context);
    const input = fixturePath("dtypes.safetensors");
    converted(input, path("a.safetensors"), "--name", "int8", "--name", "bfloat16");
    const { names, metadata } = load(path("a.safetensors"));
    assert.deepEqual([names, metadata], [["int8", "bfloat16"], load(input).metadata]);

    const notes = converted(path("a.safetensors"), path("a.npz"), "--compress").summary.join("\n");
    assert.match(notes, /2 arrays\nNumPy has no bfloat16.*\n.*holds no metadata/);
    converted(
      path("a.npz"),
      path("a.npy"),
      "--name",
      "bfloat16",
      "--raw-dtype",
      "bfloat16",
      "--dtype",
      "float32",
    );
    converted(path("a.npy"), path("b.npz"), "--name", "renamed");
    assertSame(load(path("b.npz")).get("renamed"), sample("bfloat16").to("float32"));
  },
);

scopedTest("convert holds one member at a time, and may replace its input", (context) => {
  const file = tempFolder(context)("a.safetensors");
  const member = counting(1000);
  save(file, new Map(Array.from("abcdefgh", (name) => [name, member])));
  withRoomFor(16_000, () => converted(file, file, "--dtype", "int16"));
  assertSame(load(file).get("d"), member.to("int16"));
});

scopedTest("a conversion that fails leaves the old output alone", (context) => {
  const path = tempFolder(context);
  const [stored, output] = [fixturePath("stored.npz"), path("out.npz")];
  fs.writeFileSync(output, "old");
  const damaged = fixture("streamed_stored.npz");
  damaged[damaged.lastIndexOf("NUMPY") + 130] ^= 1;
  fs.writeFileSync(path("damaged.npz"), damaged);

  throwsCode(() => converted(path("damaged.npz"), output), "FORMAT", /member "b": its CRC/);
  throwsCode(() => converted(stored, output, "--slice", "9"), "INDEX", /member "bool" of shape/);
  throwsCode(() => converted(stored, output, "--name", "x"), "ARGUMENT", /no member "x"/);
  throwsCode(() => converted(stored, path("out.npy")), "ARGUMENT", /pick one with --name/);
  assert.deepEqual(fs.readdirSync(path()).sort(), ["damaged.npz", "out.npz"]);
  assert.equal(fs.readFileSync(output, "utf8"), "old");
});

test("long work shows progress, and an interrupt leaves no file behind", async (context) => {
  const path = tempFolder(context);
  const size = 2 ** 27;
  const header = npyWith(npyHeader("|u1", `(${size},)`));
  fs.writeFileSync(path("zeros.npy"), header);
  fs.truncateSync(path("zeros.npy"), header.length + size);
  const child = spawn(process.execPath, [
    COMMAND,
    "convert",
    path("zeros.npy"),
    path("out.npz"),
    "--compress",
  ]);
  const [text] = await once(child.stderr, "data");
  child.kill("SIGINT");
  assert.match(String(text), /^converting: 10%\n/);
  assert.deepEqual(await once(child, "exit"), [null, "SIGINT"]);
  assert.deepEqual(fs.readdirSync(path()), ["zeros.npy"]);
});

test("on a terminal, progress is one line that is cleared", () => {
  const written = [];
  const progress = progressOn({ isTTY: true, write: (text) => written.push(text) });
  progress.update(5, 10);
  for (const done of [1e7, 1.01e7, 5e8]) progress.update(done, 1e9);
  progress.clear();
  assert.deepEqual(written, ["\rconverting: 1%", "\rconverting: 50%", "\r\x1b[K"]);
});
