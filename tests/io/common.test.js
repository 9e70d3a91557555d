// What holds for every format.
import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import * as sw from "stridewise";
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
  safetensors: {
    write: (a) => io.writeSafetensors({ a }),
    read: (bytes) => io.readSafetensors(bytes).get("a"),
  },
};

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
  throwsCode(() => io.readNpz(fixture("checkpoint.pt")), "FORMAT", /a PyTorch checkpoint/);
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
    throwsCode(() => write(sw.ones([1]).expand([2 ** 24, 2 ** 24])), "OUT_OF_MEMORY", /no room/);
    leaf.dispose();
    throwsCode(() => write(leaf), "DISPOSED");
  });

  scopedTest(`${format}: a failed allocation leaks nothing`, () => {
    const view = counting(2, 3).T;
    const bytes = write(view);
    assert.ok(failEachAllocation(() => read(bytes)) >= 2);
    assert.ok(failEachAllocation(() => write(view)) >= 1);
  });
}
