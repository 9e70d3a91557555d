import assert from "node:assert/strict";
import { test } from "node:test";
import { lessonFiles } from "../../demo/playground/bundle.js";
import { lessons, playground, runScript } from "./support.js";

const { given, grade, parseLesson, solved } = playground;

function verdictOn(id, lines) {
  const lesson = lessons.find((each) => each.id === id);
  const attempt = given(lesson) + lines;
  return grade(attempt, runScript(attempt), lesson.check);
}

test("each solution passes, and no starter does", () => {
  for (const lesson of lessons) {
    const [starter, solution] = [lesson.starter, solved(lesson)].map((script) =>
      grade(script, runScript(script), lesson.check),
    );
    assert.deepEqual(
      [starter.right, solution.right],
      [false, true],
      `${lesson.id}: ${solution.message}`,
    );
    assert.doesNotMatch(starter.message, /same library/, lesson.id);
  }
});

test("any way to do what the task says passes", () => {
  for (const [id, lines] of [
    ["when-view-works", "answer = x.view(-1)[1::2]"],
    ["when-view-works", "answer = x.as_strided((6,), (2,), 1)"],
    ["flat-memory", "answer = line.view(2, 6)[:, :4]"],
    ["slices", "answer = big[500:503].clone()\ndel big"],
    ["what-backward-saves", "e = e.clone()\ne += 1\ne.sum().backward()"],
    ["shared-counters", "loss.backward()\nopt.step()\nanswer = w.detach().clone()"],
    ["copy-rebind-share", "a[:] = src"],
    ["repeated-indices", "for i, n in zip(owners, amounts):\n  answer[i] += n"],
    ["repeated-indices", "answer = answer.scatter_add(0, owners, amounts)"],
    ["chained-indexing", "answer[:, 2][late] = 0"],
    ["rearrange", "answer = image.unfold(0, 2, 2).unfold(1, 2, 2).reshape(4, 4)"],
  ]) {
    const { right, message } = verdictOn(id, lines);
    assert.ok(right, `${lines}: ${message}`);
  }
});

test("a way around the task does not pass", () => {
  for (const [id, lines, message] of [
    ["slices", "answer = big[500:].clone()[:3]", /500 slots alive/],
    ["what-backward-saves", "e.sum().backward()\nanswer = w.grad", /plus 1/],
    ["copy-rebind-share", "a = src\nanswer = a[2:]", /keep its own storage/],
    ["shared-counters", "loss.backward()\nanswer = w / 2", /one step should take it/],
    ["flat-memory", "answer = 5", /should be a tensor/],
  ]) {
    const verdict = verdictOn(id, lines);
    assert.equal(verdict.right, false, lines);
    assert.match(verdict.message, message);
  }
});

test("the exercise on shared counters starts with the error that it describes", () => {
  const { starter, reveal } = lessons.find(({ id }) => id === "shared-counters");
  assert.equal(runScript(starter).steps.at(-1).refusal.kind, "version");
  assert.match(reveal, /PyTorch.*belongs to the tensor and its views, not to the storage/);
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
