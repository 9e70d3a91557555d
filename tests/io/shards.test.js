import assert from "node:assert/strict";
import fs from "node:fs";
import { readSafetensors } from "stridewise/io";
import { load, save } from "stridewise/node";
import { counting, scopedTest, throwsCode } from "../support/index.js";
import { assertSame, converted, listing, tempFolder } from "./support.js";

const indexOf = (weightMap) =>
  JSON.stringify({ metadata: { total_size: 1 }, weight_map: weightMap }, null, 2);

function writeModel(path, extension = "safetensors") {
  const [one, two] = [`one.${extension}`, `two.${extension}`];
  save(path(one), { a: counting(1), c: counting(3) });
  save(path(two), { b: counting(2), forgotten: counting(4) });
  const index = path(`model.${extension}.index.json`);
  fs.writeFileSync(index, indexOf({ a: one, b: two, c: one }));
  return index;
}

for (const extension of ["safetensors", "pt"]) {
  scopedTest(`an index opens its .${extension} shards as one archive`, (context) => {
    const path = tempFolder(context);
    const index = writeModel(path, extension);
    converted(index, path("whole.npz"));
    for (const { names, get } of [load(index), load(path("whole.npz"))]) {
      assert.deepEqual(names, ["a", "b", "c", "forgotten"]);
      for (const [i, name] of names.entries()) assertSame(get(name), counting(i + 1));
    }
    assert.match(listing(index), /4 arrays, 40 B/);
    assert.doesNotMatch(listing(index), /shared by/);
  });
}

scopedTest("shards are found beside a linked index, saved on Windows, after a chdir", (context) => {
  const before = process.cwd();
  context.after(() => process.chdir(before));
  const path = tempFolder(context);
  const index = writeModel(path);
  fs.mkdirSync(path("blobs"));
  fs.writeFileSync(
    path("blobs/1"),
    `\ufeff${fs.readFileSync(index, "utf8").replaceAll("\n", "\r\n")}`,
  );
  fs.symlinkSync("blobs/1", path("linked.json"));
  process.chdir(path());
  const archive = load("linked.json");
  process.chdir("blobs");
  assertSame(archive.get("b"), counting(2));
});

scopedTest("an index that cannot be followed says why", (context) => {
  const path = tempFolder(context);
  const index = writeModel(path);
  throwsCode(() => readSafetensors(fs.readFileSync(index)), "FORMAT", /give its path to load\(\)/);
  fs.writeFileSync(path("pointer"), "version https://git-lfs.github.com/spec/v1\n");
  const cases = [
    [indexOf({ a: "three.safetensors" }), /shards are missing: "three\.safetensors"/],
    [indexOf({ b: "one.safetensors" }), /"one\.safetensors" lacks its member "b"/],
    [indexOf({ a: "pointer" }), /shard "pointer": .*Git LFS/],
    [indexOf({ a: "model.safetensors.index.json" }), /JSON text/],
    [indexOf({ a: path("one.safetensors") }), /not a file in the index's folder/],
    [indexOf({ a: "../one.safetensors" }), /not a file in the index's folder/],
    [indexOf({ a: 1 }), /not a file in the index's folder/],
    ['{"error": "not found"}', /no "weight_map"/],
    [indexOf({}).slice(0, -3), /cut short or damaged/],
  ];
  for (const [json, message] of cases) {
    fs.writeFileSync(index, json);
    throwsCode(() => load(index), "FORMAT", message);
  }
});
