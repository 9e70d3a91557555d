// What holds for every format.
import assert from "node:assert/strict";
import { runInNewContext } from "node:vm";
import { gzipSync } from "node:zlib";
import { zipSync } from "fflate";
import * as sw from "stridewise";
import * as interop from "stridewise/interop";
import * as io from "stridewise/io";
import { core } from "../../web/core/wasm.js";
import { counting, scopedTest, throwsCode } from "../support/index.js";
import { assertSame, fixture, READERS } from "./support.js";

const FORMATS = {
  npy: { write: io.writeNpy, read: io.readNpy },
  npz: { write: (a) => io.writeNpz({ a }), read: (bytes) => io.readNpz(bytes).get("a") },
  "deflated npz": {
    write: (a) => io.writeNpz({ a }, { compress: true }),
    read: (bytes) => io.readNpz(bytes).get("a"),
  },
  torch: { write: io.writeTorch, read: (bytes) => io.readTorch(bytes).get("") },
  safetensors: {
    write: (a) => io.writeSafetensors({ a }),
    read: (bytes) => io.readSafetensors(bytes).get("a"),
  },
};

const zipOf = (...names) =>
  zipSync(Object.fromEntries(names.map((name) => [name, Uint8Array.of(1)])));

scopedTest("a wrong kind of file is named by every reader", () => {
  const cases = [
    ["", /an empty file/],
    ["version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n", /Git LFS pointer/],
    ["/annex/objects/SHA256E-s9--00.npy\n", /git-annex pointer/],
    ["\n<!DOCTYPE html><title>404</title>", /an HTML page/],
    ['<?xml version="1.0"?><Error>', /XML/],
    ['{"error": "not found"}', /JSON text/],
    ["Entry not found", /plain text/],
    ["\x80\x04\x95\x05\0\0\0\0\0\0\0K\x01.", /a Python pickle/],
    ["cnumpy.core.multiarray\n_reconstruct\np0\n", /a Python pickle/],
    ["\xef\xbf\xbdNUMPY\x01\0", /read as text/],
    [gzipSync(fixture("scalar.npy")), /a gzip file/],
    [fixture("images/L.png"), /a PNG image/],
    [
      "MATLAB 5.0 MAT-file, Platform: GLNXA64, Created on: Mon Jan  1 00:00:00 2024",
      /a MATLAB file/,
    ],
    ["\x08\x08\x12\x07pytorch\x1a\x052.1.0:", /an ONNX model/],
    ["\x1c\0\0\0TFL3", /TensorFlow Lite/],
    [`${"weights.npy".padEnd(257, "\0")}ustar`, /a tar archive/],
    [zipOf("metadata.json", "config.json", "model.weights.h5"), /a Keras model/],
    [zipOf("[Content_Types].xml", "xl/workbook.xml"), /an Office document/],
    [zipOf("README", "model.pt"), /a zip of other files \("README", "model\.pt"\); unzip it/],
    [fixture("torch/exported.pt2"), /torch\.export/],
    [fixture("torch/script.pt"), /TorchScript/],
    ["\0\x01\xfe", /starts with the bytes 00 01 fe/],
  ];
  for (const read of Object.values(READERS)) {
    for (const [bytes, message] of cases) {
      throwsCode(() => read(Buffer.from(bytes, "latin1")), "FORMAT", message);
    }
  }
  throwsCode(() => io.readNpy(fixture("stored.npz")), "FORMAT", /a \.npz file; use readNpz/);
  throwsCode(() => io.readNpz(fixture("odd.safetensors")), "FORMAT", /use readSafetensors/);
  throwsCode(() => io.readSafetensors(fixture("scalar.npy")), "FORMAT", /use readNpy/);
  throwsCode(
    () => io.readNpz(fixture("checkpoint.pt")),
    "FORMAT",
    /a PyTorch checkpoint; use readTorch/,
  );
  throwsCode(() => io.readTorch(fixture("stored.npz")), "FORMAT", /use readNpz/);
});

scopedTest("records, metadata and bytes may come from another realm", () => {
  const foreign = (source, values) => runInNewContext(source, values);
  const a = counting(2);
  const record = foreign('new Map([["a", a]])', { a });
  for (const write of [io.writeNpz, io.writeSafetensors, io.writeTorch]) {
    assert.deepEqual(write(record), write({ a }));
  }
  const bytes = io.writeSafetensors({ a }, { metadata: foreign('new Map([["by", "me"]])') });
  const archive = io.readSafetensors(foreign("Uint8Array.from(bytes).buffer", { bytes }));
  assert.deepEqual(archive.metadata, { by: "me" });
});

scopedTest("no reader or converter ignores an option", () => {
  for (const call of Object.values({ ...io, ...interop })) {
    const argument = /^write(Npz|Safetensors)/.test(call.name) ? {} : counting(1, 1);
    throwsCode(() => call(argument, { unheard: 1 }), "ARGUMENT", /unheard/);
  }
  assert.equal([fixture("stored.npz")].map(io.readNpz).length, 1);
});

scopedTest("an archive's buffer may grow", () => {
  const bytes = io.writeNpz({ a: counting(2) });
  const buffer = new ArrayBuffer(bytes.length, { maxByteLength: 2 * bytes.length });
  new Uint8Array(buffer).set(bytes);
  const archive = io.readNpz(buffer);
  buffer.resize(2 * bytes.length);
  assertSame(archive.get("a"), counting(2));
});

scopedTest("an archive whose buffer has been transferred says so", () => {
  const bytes = io.writeNpz({ a: counting(2) });
  const archive = io.readNpz(bytes);
  structuredClone(bytes.buffer, { transfer: [bytes.buffer] });
  throwsCode(() => archive.get("a"), "ARGUMENT", /transferred/);
});

/** Fails each allocation of `fn` in turn, and returns how many there were. */
function failEachAllocation(fn) {
  for (let nth = 1; ; nth++) {
    const before = core.live_blocks();
    core.fail_nth_allocation(nth);
    try {
      sw.scope(() => void fn());
      return nth - 1;
    } catch (error) {
      assert.equal(error.code, "OUT_OF_MEMORY", error.stack);
    } finally {
      core.fail_nth_allocation(0);
      assert.equal(core.live_blocks(), before);
    }
  }
}

for (const [format, { read, write }] of Object.entries(FORMATS)) {
  scopedTest(`${format}: a file can be read while a trace records`, () => {
    const bytes = write(counting(2, 3));
    const traced = sw.trace((x) => x.add(read(bytes)));
    for (const step of [1, 2]) assertSame(traced(sw.full([2, 3], step)), counting(2, 3).add(step));
    assert.equal(traced.cacheSize, 1);
    traced.dispose();
  });

  scopedTest(`${format}: writing needs live data, and changes nothing`, () => {
    const leaf = counting(2, 3).requiresGrad_();
    assertSame(read(write(leaf.T)), leaf.T);
    assert.equal(leaf.version, 0);
    throwsCode(() => write(sw.zeros([0], { device: "meta" })), "NO_DATA");
    throwsCode(() => sw.trace((x) => write(x))(leaf), "NO_DATA");
    // A checkpoint holds storages, so only a view that must be copied takes room.
    const vast = sw
      .ones([2])
      .flip([0])
      .expand([2 ** 24, 2 ** 24, 2]);
    throwsCode(() => write(vast), "OUT_OF_MEMORY", /no room/);
    leaf.dispose();
    throwsCode(() => write(leaf), "DISPOSED");
  });

  scopedTest(`${format}: a failed allocation leaks nothing`, () => {
    const view = counting(2, 3).T;
    const bytes = write(view);
    assert.ok(failEachAllocation(() => read(bytes)) >= 1);
    assert.ok(failEachAllocation(() => write(view)) >= 1);
  });
}
