import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { pathToFileURL } from "node:url";
import { writeNpy, writeNpz, writeSafetensors } from "stridewise/io";
import { load, save } from "stridewise/node";
import { counting, scopedTest, throwsCode, withRoomFor } from "../support/index.js";
import { assertSame, fixturePath, safetensorsWith, tempFolder } from "./support.js";

/** Runs `fn` with a function of node:fs replaced, and returns the calls that it got. */
function withMocked(context, name, replacement, fn) {
  const { mock } = context.mock.method(fs, name, replacement);
  syncBuiltinESMExports();
  try {
    fn();
    return mock.calls;
  } finally {
    mock.restore();
    syncBuiltinESMExports();
  }
}

scopedTest("save writes the format that the extension names, with its options", (context) => {
  const path = tempFolder(context);
  const record = { a: counting(2, 3).T, b: counting(1000) };
  const metadata = { by: "test" };
  const cases = [
    ["a.npy", record.a, undefined, writeNpy],
    ["a.NPZ", record, { compress: true }, writeNpz],
    ["a.safetensors", record, { metadata }, writeSafetensors],
  ];
  for (const [name, data, options, write] of cases) {
    save(pathToFileURL(path(name)), data, options);
    assert.deepEqual(fs.readFileSync(path(name)), Buffer.from(write(data, options)));
  }
  assert.deepEqual(load(pathToFileURL(path("a.safetensors"))).metadata, metadata);
  assert.equal(fs.readdirSync(path()).length, 3);
});

scopedTest("save refuses a mismatch before it makes a file", (context) => {
  const path = tempFolder(context);
  const a = counting(2);
  throwsCode(() => save(path("a.bin"), a), "ARGUMENT", /use \.npy, \.npz, \.safetensors, \.pt/);
  throwsCode(() => save(path("a.npy"), { a }), "ARGUMENT", /holds one tensor/);
  throwsCode(() => save(path("a.npz"), a), "ARGUMENT", /pass \{name: tensor\}/);
  throwsCode(
    () => save(path("a.npz"), { a }, { metadata: {} }),
    "ARGUMENT",
    /no option "metadata"/,
  );
  throwsCode(() => save(path("a.npy"), a, { compress: true }), "ARGUMENT", /no options/);
  throwsCode(() => save(path("a.npz"), { a, b: a.to("meta") }), "NO_DATA", /member "b"/);
  assert.throws(() => save(path("no/a.npy"), a), { code: "ENOENT", message: /no.a\.npy'$/ });
  assert.deepEqual(fs.readdirSync(path()), []);
  fs.mkdirSync(path("folder.npy"));
  throwsCode(() => save(path("folder.npy"), a), "ARGUMENT", /a regular file/);
});

scopedTest("a save that fails at any step leaves the old file and nothing else", (context) => {
  const path = tempFolder(context);
  save(path("a.npy"), counting(2));
  const full = Object.assign(new Error("no space"), { code: "ENOSPC" });
  const fail = () => {
    throw full;
  };
  for (const step of ["writeSync", "fsyncSync", "renameSync"]) {
    withMocked(context, step, fail, () =>
      assert.throws(() => save(path("a.npy"), counting(3)), full),
    );
    assert.deepEqual(fs.readdirSync(path()), ["a.npy"]);
    assertSame(load(path("a.npy")), counting(2));
  }
});

scopedTest("short reads and writes are carried on", (context) => {
  const path = tempFolder(context);
  const short = (real) => (file, bytes, at, length, position) =>
    real(file, bytes, at, Math.min(length, 7), position);
  withMocked(context, "writeSync", short(fs.writeSync), () =>
    save(path("a.npz"), { a: counting(9) }),
  );
  withMocked(context, "readSync", short(fs.readSync), () =>
    assertSame(load(path("a.npz")).get("a"), counting(9)),
  );
});

scopedTest("a save keeps the file's permissions, and the links to it", (context) => {
  const path = tempFolder(context);
  fs.symlinkSync("real.npy", path("link.npy"));
  save(path("link.npy"), counting(2));
  fs.chmodSync(path("real.npy"), 0o660);
  save(path("link.npy"), counting(3));
  assert.ok(fs.lstatSync(path("link.npy")).isSymbolicLink());
  assert.equal(fs.statSync(path("real.npy")).mode & 0o777, 0o660);
  assertSame(load(path("real.npy")), counting(3));
});

scopedTest("one tensor comes from a file larger than the heap, by its own bytes", (context) => {
  const file = tempFolder(context)("large.safetensors");
  const gap = 5 * 2 ** 30;
  const header = safetensorsWith({
    huge: { dtype: "U8", shape: [gap], data_offsets: [0, gap] },
    small: { dtype: "I16", shape: [2], data_offsets: [gap, gap + 4] },
  });
  // The gap is a hole, which takes no room on disk.
  fs.writeFileSync(file, header);
  fs.truncateSync(file, header.length + gap);
  fs.appendFileSync(file, Int16Array.of(-3, 7));

  const archive = load(file);
  const calls = withMocked(context, "readSync", fs.readSync, () => {
    assert.deepEqual(withRoomFor(4, () => archive.get("small")).toArray(), [-3, 7]);
    throwsCode(() => archive.get("huge"), "OUT_OF_MEMORY", /member "huge"/);
  });
  assert.deepEqual(
    calls.map(({ result }) => result),
    [4],
  );
});

scopedTest("load goes by the bytes, not the name", (context) => {
  const path = tempFolder(context);
  fs.writeFileSync(path("weights.bin"), writeSafetensors({ a: counting(2) }));
  assert.deepEqual(load(path("weights.bin")).names, ["a"]);
  fs.writeFileSync(path("page.npy"), "<html>");
  throwsCode(() => load(path("page.npy")), "FORMAT", /page\.npy: this is not .* but an HTML page/);
  throwsCode(() => load(path()), "ARGUMENT", /not a folder/);
  assert.throws(() => load(path("missing.npy")), { code: "ENOENT" });
});

scopedTest("the dtype option of load is for a .npy file", () => {
  const options = { dtype: "bfloat16" };
  assert.equal(load(fixturePath("bfloat16.npy"), options).dtype, "bfloat16");
  throwsCode(() => load(fixturePath("stored.npz"), options), "ARGUMENT", /get\(name, \{dtype\}\)/);
});

scopedTest("an archive holds no file open, and notices a new one in its place", (context) => {
  const file = tempFolder(context)("a.safetensors");
  save(file, { a: counting(2) });
  const nextDescriptor = () => {
    const descriptor = fs.openSync(file, "r");
    fs.closeSync(descriptor);
    return descriptor;
  };
  const before = nextDescriptor();
  const archive = load(file);
  save(file, { a: archive.get("a").add(1) });
  throwsCode(() => archive.get("a"), "FORMAT", /has changed since/);
  assert.equal(nextDescriptor(), before);
});

scopedTest("a pipe can be loaded", (context) => {
  const pipe = tempFolder(context)("pipe");
  execFileSync("mkfifo", [pipe]);
  spawn("cp", [fixturePath("zip64.npz"), pipe], { stdio: "ignore" });
  assert.deepEqual(load(pipe).get("a").shape, [2, 3, 4]);
});

scopedTest("an archive given to save is told from a record of tensors", (context) => {
  const path = tempFolder(context);
  save(path("a.npz"), { names: counting(2), get: counting(3) });
  throwsCode(() => save(path("b.npz"), load(path("a.npz"))), "ARGUMENT", /is an archive/);
});
