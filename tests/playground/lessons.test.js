import assert from "node:assert/strict";
import { test } from "node:test";
import { lessonFiles } from "../../demo/playground/bundle.js";
import { lessons, playground, runScript } from "./support.js";

const { given, grade, parseLesson } = playground;

function verdictOn(id, lines) {
  const lesson = lessons.find((each) => each.id === id);
  const attempt = given(lesson) + lines;
  return grade(attempt, runScript(attempt), lesson.check);
}

test("any spelling of the right addresses passes", () => {
  for (const line of ["answer = x.view(-1)[1::2]", "answer = x.as_strided((6,), (2,), 1)"]) {
    assert.equal(verdictOn("when-view-works", line).right, true, line);
  }
});

test("a wrong answer is told what is wrong", () => {
  for (const [line, message] of [
    ["y = x", /Name your result/],
    ["answer = x.view(5)", /Line 4 stops/],
    ["answer = torch.arange(1, 12, 2)", /must be a view of `x`/],
    ["answer = x[:, 1::2]", /shape \(3, 2\), and should have \(6,\)/],
    ["answer = x.view(-1)[1:7]", /holds \[1, 2, 3, 4, 5, 6\], and should hold \[1, 3,/],
    ["answer = x.view(-1)[1::2]\nx += 1", /holds \[2, 4,/],
  ]) {
    const verdict = verdictOn("when-view-works", line);
    assert.equal(verdict.right, false);
    assert.match(verdict.message, message);
  }
});

test("a lesson file reads the same from Windows, and names what it lacks", () => {
  const [[name, text]] = Object.entries(lessonFiles());
  assert.deepEqual(parseLesson(name, `\ufeff${text.replaceAll("\n", "\r\n")}`), lessons[0]);
  assert.throws(() => parseLesson(name, text.replace("## Reveal", "")), /"## Reveal" section/);
  assert.throws(() => parseLesson(name, text.replace("[x]", "[ ]")), /exactly one choice/);
});
