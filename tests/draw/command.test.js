import assert from "node:assert/strict";
import { truncateSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import * as sw from "stridewise";
import { save } from "stridewise/node";
import { draw } from "../../web/cli/draw.js";
import { parseCommand } from "../../web/cli/usage.js";
import { fixturePath, npyHeader, npyWith, run, tempFolder } from "../io/support.js";
import { counting, scopedTest } from "../support/index.js";
import { parseSvg } from "./svg.js";

const drawn = (...args) => draw(parseCommand(["inspect", "--svg", ...args]));
const namesIn = (svg) => svg.all("card").map(({ attributes }) => attributes["data-tensor"]);

test("inspect --svg prints a picture and nothing else", () => {
  const { status, stdout, stderr } = run("inspect", fixturePath("fortran.npy"), "--svg");
  assert.deepEqual([status, stderr], [0, ""]);
  assert.match(parseSvg(stdout).text, /fortran.*not contiguous/);
  assert.match(run("inspect", "a.npy", "--svg", "--json").stderr, /--json or --svg, not both/);
});

scopedTest("views of a checkpoint are drawn on the storage that they share", (context) => {
  const path = tempFolder(context)("views.pt");
  const x = counting(3, 4);
  save(path, { x, "<b>&column": x.slice(":, 1"), alone: x.clone() });
  const [shared, own] = parseSvg(drawn(path).listing).all("panel");
  assert.deepEqual([shared, own].map(namesIn), [["x", "<b>&column"], ["alone"]]);
  assert.deepEqual(shared.all("card")[1].texts("cell"), ["1", "5", "9"]);
  assert.deepEqual(namesIn(parseSvg(drawn(path, "--name", "alone").listing)), ["alone"]);
});

scopedTest("an array larger than the heap is drawn by its layout", (context) => {
  const path = tempFolder(context)("huge.npy");
  const header = npyWith(npyHeader("<f4", "(40000, 40000)"));
  writeFileSync(path, header);
  truncateSync(path, header.length + 4 * 40000 ** 2);
  const { listing, warnings } = drawn(path);
  assert.equal(parseSvg(listing).all("axis").length, 2);
  assert.match(warnings.join(), /1 array drawn without values/);
});

scopedTest("members that are left out or unreadable are told of", (context) => {
  const path = tempFolder(context)("many.npz");
  const one = sw.ones([1]);
  save(path, Object.fromEntries(Array.from({ length: 100 }, (_, at) => [`m${at}`, one])));
  const { listing, warnings } = drawn(path);
  assert.match(parseSvg(listing).text, /And 20 more tensors/);
  assert.match(warnings.join(), /first 80 of 100 arrays/);
  assert.ok(drawn(fixturePath("unsupported.npz")).errors.length > 0);
});
