import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { CALLS_PAGE, callsPage } from "./list-calls.js";

test("the list of calls in the docs is that of the tables", () => {
  assert.ok(readFileSync(CALLS_PAGE, "utf8") === callsPage(), "Run `make playground-calls`.");
});
