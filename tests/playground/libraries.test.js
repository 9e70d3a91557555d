// Every call of the libraries' tables, and whole scripts, against recordings of the real libraries.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { differences, readRecordings } from "./recordings.js";
import { playground } from "./support.js";

const uncalled = new Set();
// The real libraries have nothing to compare that module with.
for (const table of playground.TABLES.filter(({ owner }) => owner !== "stridewise")) {
  for (const name of table.names) uncalled.add(`${table.owner}.${name}`);
  const call = table.call.bind(table);
  table.call = (name, ...given) => {
    const result = call(name, ...given);
    uncalled.delete(`${table.owner}.${name}`);
    return result;
  };
}

for (const kind of ["calls", "scripts"]) {
  const folder = new URL(`fixtures/${kind}/`, import.meta.url);
  for (const file of readdirSync(folder).filter((name) => name.endsWith(".txt"))) {
    test(`as the real library: ${kind}/${file}`, () => {
      const recordings = readRecordings(new URL(file.replace(".txt", ".jsonl.gz"), folder));
      assert.ok(recordings.length > 0);
      const found = recordings.flatMap((each) =>
        differences(each).map((text) => `${each.name}: ${text}`),
      );
      assert.deepEqual(found, []);
    });
  }
}

test("each call in the tables has given a result that was recorded", () => {
  // The recordings come from a machine with no GPU.
  assert.deepEqual([...uncalled], ["torch.Tensor.cuda"]);
});

test("a note says when a rounding error decides how floats print", () => {
  const notesOf = (source) => playground.runScript(source).steps.flatMap(({ notes }) => notes);
  assert.match(notesOf("print(torch.tensor([0.99999994, 1.0]))").join(), /rounding error/);
  assert.match(notesOf("print(torch.zeros(2, 4).softmax(1).sum(1))").join(), /rounding error/);
  assert.deepEqual(notesOf("print(torch.ones(2))"), []);
  assert.deepEqual(notesOf("print(torch.tensor([0.999, 1.0]))"), []);
});

test("one seed gives each library numbers of its own", () => {
  const source = `torch.manual_seed(3); a = torch.rand(1, dtype=torch.float64).item()
np.random.seed(3); print(a == np.random.rand())`;
  assert.equal(playground.runScript(source).output, "False\n");
});

test("a refused view says why, and names the cure once", () => {
  const { message } = playground.runScript("torch.zeros(2, 3).T.view(6)").failure;
  assert.match(message, /axes 0 and 1 would have to merge/);
  assert.equal(message.match(/reshape/g).length, 1);
});

test("a note says when hasattr is false only because the playground lacks a member", () => {
  const notesOf = (source) => playground.runScript(source).steps.flatMap(({ notes }) => notes);
  assert.match(notesOf("hasattr(np, 'fft')").join(), /lacks 'fft'/);
  assert.deepEqual(notesOf("hasattr(np, 'permute'), hasattr(nn.ReLU(), 'weight')"), []);
});
