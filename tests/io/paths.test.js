// A path names the file that the operating system would open, and no other.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { test } from "node:test";
import { load, save } from "stridewise/node";
import { counting, noLeak, scopedTest } from "../support/index.js";
import { assertSame, COMMAND, tempFolder } from "./support.js";

/** Enters a new folder in which "latest/../best.npy" is runs/best.npy, beside a bystander best.npy. */
function enterLinkedFolder(context) {
  const before = process.cwd();
  context.after(() => process.chdir(before));
  process.chdir(tempFolder(context)());
  fs.mkdirSync("runs/7", { recursive: true });
  fs.symlinkSync("runs/7", "latest");
  fs.writeFileSync("best.npy", "bystander");
}

const ROUTES = {
  "a link through a linked folder": () => fs.symlinkSync("latest/../best.npy", "out.npy"),
  "an absolute link": () => fs.symlinkSync(`${process.cwd()}/latest/../best.npy`, "out.npy"),
  "a link to a link in a linked folder": () => {
    fs.symlinkSync("../best.npy", "runs/7/up.npy");
    fs.symlinkSync("latest/up.npy", "out.npy");
  },
  "a path through a linked folder": () => "latest/../best.npy",
  "a link behind such a path": () => {
    fs.symlinkSync("best.npy", "runs/alias.npy");
    return "latest/../alias.npy";
  },
};

for (const [route, prepare] of Object.entries(ROUTES)) {
  scopedTest(`save and load follow ${route}`, (context) => {
    enterLinkedFolder(context);
    const path = prepare() ?? "out.npy";
    for (const tensor of [counting(2), counting(3)]) {
      save(path, tensor);
      assertSame(load("runs/best.npy"), tensor);
      assertSame(load(path), tensor);
    }
    assert.equal(fs.readFileSync("best.npy", "utf8"), "bystander");
  });
}

scopedTest("the command follows links as save and load do", (context) => {
  enterLinkedFolder(context);
  save("runs/best.npy", counting(4));
  fs.symlinkSync("latest/../best.npy", "out.npy");
  const args = [COMMAND, "convert", "latest/../best.npy", "out.npy", "--slice", ":2"];
  assert.equal(spawnSync(process.execPath, args).status, 0);
  assertSame(load("runs/best.npy"), counting(2));
  assert.equal(fs.readFileSync("best.npy", "utf8"), "bystander");
});

scopedTest("an archive keeps to its file when the process changes folder", (context) => {
  enterLinkedFolder(context);
  save("runs/a.npz", { a: counting(2) });
  const archive = load("latest/../a.npz");
  process.chdir("latest");
  assertSame(archive.get("a"), counting(2));
});

test("a link's target need not be UTF-8", { skip: process.platform !== "linux" }, (context) => {
  enterLinkedFolder(context);
  const target = Buffer.from("gr\xf6\xdfe.npy", "latin1");
  fs.symlinkSync(target, "out.npy");
  noLeak(() => save("out.npy", counting(2)));
  assert.ok(fs.existsSync(target));
  noLeak(() => assertSame(load("out.npy"), counting(2)));
});

test("a file that root replaces keeps its owner", { skip: process.getuid?.() !== 0 }, (context) => {
  const file = tempFolder(context)("a.npy");
  fs.writeFileSync(file, "old", { mode: 0o640 });
  fs.chownSync(file, 1234, 5678);
  noLeak(() => save(file, counting(2)));
  const { uid, gid, mode } = fs.statSync(file);
  assert.deepEqual([uid, gid, mode & 0o777], [1234, 5678, 0o640]);
});
