// Nothing that was typed is lost, in Chromium.
import assert from "node:assert/strict";
import { test } from "node:test";
import { writeNpy } from "stridewise/io";
import {
  codeLink,
  drop,
  holds,
  OFFLINE,
  openTab,
  replaceScript,
  sees,
  textsOf,
  visit,
} from "./browser.js";
import { fixture, lessons, playground, sw } from "./support.js";

const MINE = "mine = torch.arange(5)";
const click = (page, name) => page.getByRole("button", { name, exact: true }).click();
const follow = (page, name) => page.getByRole("link", { name }).click();
const exercise = ({ id }) => `#lesson=${id}&stage=exercise`;

test("a script survives a reload, an example, the lessons and a closed tab", async (t) => {
  const page = await visit(t);
  await replaceScript(page, MINE);
  await page.reload();
  await holds(page, MINE);
  await page.getByRole("textbox", { name: "Python script" }).press("ControlOrMeta+Z");
  await page.reload();
  await holds(page, MINE);

  await page.getByLabel("Examples").selectOption("Out of bounds");
  await holds(page, playground.examples["Out of bounds"]);
  await page.goBack();
  await holds(page, MINE);

  await follow(page, "Lessons");
  await page.reload();
  await follow(page, "Playground");
  await holds(page, MINE);

  const later = await page.context().newPage();
  await page.close();
  await later.goto(OFFLINE);
  await holds(later, MINE);
});

test("a link or a dropped file says that the earlier script is kept, and it comes back", async (t) => {
  const page = await visit(t);
  await replaceScript(page, MINE);
  await page.goto(OFFLINE + codeLink("theirs = 1"));
  await holds(page, "theirs = 1");
  await click(page, "Back to mine");
  await holds(page, MINE);

  await drop(page, "script.py", "\ufeffdropped = 2\r\n");
  await holds(page, "dropped = 2\n");
  await sees(page, ".notice", "kept under My scripts");
  await replaceScript(page, "another = 3");
  await click(page, "My scripts");
  assert.deepEqual(await textsOf(page, ".drafts code"), ["another = 3", MINE]);
  await page.locator(".drafts code", { hasText: MINE }).click();
  await holds(page, MINE);
});

test("two tabs keep their own scripts, and add to each other's progress", async (t) => {
  const first = await visit(t);
  await replaceScript(first, MINE);
  const second = await openTab(first);
  await holds(second, MINE);
  for (const [tab, ending] of [
    [first, "[1:]"],
    [second, "[:2]"],
  ]) {
    await tab.getByRole("textbox", { name: "Python script" }).press("ControlOrMeta+End");
    await tab.keyboard.insertText(ending);
    await sees(tab, ".cm-line", ending);
  }
  await first.reload();
  await second.reload();
  await holds(first, `${MINE}[1:]`);
  await holds(second, `${MINE}[:2]`);

  for (const [at, tab] of [first, second].entries()) {
    await tab.goto(OFFLINE + exercise(lessons[at]));
    await sees(tab, ".verdict", "Not yet.");
  }
  for (const [at, tab] of [first, second].entries()) {
    await replaceScript(tab, playground.solved(lessons[at]));
    await sees(tab, ".verdict", "Right.");
  }
  await follow(first, "Lessons");
  await first.locator(".done").nth(1).waitFor();
});

test("an attempt survives the reveal and a reload, and a shown solution does not count", async (t) => {
  const page = await visit(t, exercise(lessons[0]));
  await replaceScript(page, MINE);
  await click(page, "Reveal");
  await holds(page, lessons[0].setup + lessons[0].asked);
  await sees(page, ".current-line", "print(");
  await page.locator(".guide h2").press("ArrowLeft");
  await sees(page, ".current-line", "grid = line.view");
  await click(page, "Exercise");
  await holds(page, MINE);
  await page.reload();
  await holds(page, MINE);

  await click(page, "Show a solution");
  await sees(page, ".solution", lessons[0].solution.trim());
  await click(page, "Share");
  assert.equal(
    await page.getByRole("textbox", { name: /^Lesson/ }).inputValue(),
    OFFLINE + exercise(lessons[0]),
  );
  await sees(page, ".caveat", "a file on your computer");
  await page.keyboard.press("Escape");
  await click(page, "Start over");
  await holds(page, lessons[0].starter);
  await follow(page, "Lessons");
  await sees(page, ".lesson-list", lessons[0].title);
  assert.equal(await page.locator(".done").count(), 0);
});

test("the lab keeps its script and each file, and Share says which file a link lacks", async (t) => {
  const page = await visit(t, "#picture");
  await drop(page, "a.npy", writeNpy(sw.tensor([11, 12])));
  await sees(page, ".cm-line", '"a.npy"');
  await drop(page, "a.npy", writeNpy(sw.tensor([21])));
  await sees(page, ".cm-line", '"2-a.npy"');
  const script = 'print(len(np.load("a.npy")), len(np.load("2-a.npy")))';
  await replaceScript(page, script);
  await follow(page, "Playground");
  await follow(page, "Picture lab");
  await holds(page, script);
  await sees(page, ".output", "2 1");
  await click(page, "Share");
  await sees(page, ".caveat", "A link does not hold a.npy");
});

test("the progress, theme and address that version 1 left behind all open", async (t) => {
  const [{ fragment, link }] = JSON.parse(fixture("links-v1.json"));
  const page = await visit(t, fragment);
  await page.evaluate(() => {
    localStorage.setItem("stridewise.lessons.v1", "flat-memory expand tracing");
    localStorage.setItem("stridewise.theme", "dark");
    localStorage.setItem("stridewise.script.v1.damaged", "{");
    history.replaceState(null, "");
  });
  await page.reload();
  await holds(page, link.code);
  assert.equal(await page.evaluate(() => getComputedStyle(document.body).colorScheme), "dark");
  await follow(page, "Lessons");
  await sees(page, ".lesson-list", "Done");
  assert.deepEqual(await textsOf(page, "a:has(.done) .number"), ["1", "6", "13"]);
});

test("a browser that stores nothing is said to, and keeps the script while the page lasts", async (t) => {
  const page = await visit(t);
  await page.evaluate(() => {
    Storage.prototype.setItem = () => {
      throw new DOMException("full", "QuotaExceededError");
    };
  });
  await replaceScript(page, MINE);
  await sees(page, ".notice", "not saving your scripts");
  await page.getByLabel("Examples").selectOption("Out of bounds");
  await page.goBack();
  await holds(page, MINE);
});

test("a slider that is moved back restores the text", async (t) => {
  const script = "x = torch.arange(12).view(3, 4)\nt = x[:2].T  # note";
  const page = await visit(t, codeLink(script));
  await page.getByRole("button", { name: "Sliders" }).click();
  const offset = page.getByRole("slider", { name: "offset" });
  await offset.press("ArrowRight");
  await holds(page, script.replace("x[:2].T", "x.as_strided((4, 2), (1, 4), 1)"));
  await offset.press("ArrowLeft");
  await holds(page, script);
});
