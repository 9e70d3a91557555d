// The workbench in Chromium, from the offline file.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { PNG } from "pngjs";
import { cell, codeLink, holds, replaceScript, sees, textsOf, visit } from "./browser.js";
import { fixture } from "./support.js";

const example = (page, name) => page.getByLabel("Examples").selectOption(name);

test("the first screen shows views that share one write, and steps both ways", async (t) => {
  const page = await visit(t);
  await sees(page, ".version", "version 1");
  assert.deepEqual(await textsOf(page, ".cell.lit"), ["99", "99", "99"]);
  assert.deepEqual(await textsOf(page, ".tag"), ["new +96 B", "view 0 B", "view 0 B", "write 0 B"]);
  assert.ok(
    await page.locator(".stage").evaluate((stage) => stage.scrollHeight <= stage.clientHeight),
  );

  await page.getByLabel("Previous step").click();
  await sees(page, ".version", "version 0");
  assert.deepEqual(await textsOf(page, ".cell.lit"), ["9", "9", "9"]);
  await page.getByLabel("Next step").click();
  await sees(page, ".version", "version 1");
  await page.locator(".tag").first().click();
  await sees(page, ".caption", "Line 3");
  assert.equal(await page.locator(".card").count(), 1);
});

test("the version counter moves on a write, unless motion is reduced", async (t) => {
  const page = await visit(t);
  const animation = () =>
    page.locator(".version").evaluate((badge) => getComputedStyle(badge).animationName);
  assert.equal(await animation(), "none");
  await page.emulateMedia({ reducedMotion: "no-preference" });
  assert.equal(await animation(), "bump");
});

test("cells and slots light each other, by pointer and by keyboard", async (t) => {
  const page = await visit(t);
  await cell(page, "col", "1").click();
  await sees(page, ".arithmetic", /col\[1\].*1 offset \+ 1×4 dim 0 = slot 5 byte 40/);
  await page.locator('.slot[data-slot="6"]').click();
  await sees(page, ".aliases", /^Reached by x\[1, 2\] t\[2, 1\]$/);
  await page.keyboard.press("ArrowRight");
  await sees(page, ".arithmetic", "slot 7");
  for (const key of ["Shift+Tab", "Shift+Tab", "Enter", "ArrowDown", "ArrowRight"])
    await page.keyboard.press(key);
  await sees(page, ".arithmetic", /t\[1, 1\].*slot 5/);
  await page.getByRole("slider", { name: "Step" }).press("Home");
  await sees(page, ".caption", "Line 3");
});

test("typing reruns the script, with errors, notes, output and JavaScript", async (t) => {
  const page = await visit(t);
  await replaceScript(page, "a = np.arange(4)[::2]\nb = torch.rand(2)\nprint(a.strides)\nb.oops");
  await sees(page, ".remark.failure", "oops");
  await sees(page, ".remark.note", "random values differ");
  await sees(page, ".output", "(16,)");
  await sees(page, '[data-tensor="a"]', "in bytes (16,)");
  await page.getByRole("button", { name: "JavaScript" }).click();
  await sees(page, ".javascript", 'const a = sw.arange(4, { dtype: "int64" }).slice("::2");');
  await page.waitForURL(/#v=1.*oops/);
  await page.reload();
  await sees(page, ".output", "(16,)");
});

test("sliders rewrite the script, and draw what falls outside", async (t) => {
  const page = await visit(t);
  await page.getByRole("button", { name: "Sliders" }).click();
  await page.getByRole("slider", { name: "offset" }).press("ArrowRight");
  await sees(page, ".cm-line", "t = x.as_strided((4, 3), (1, 4), 1)");
  await sees(page, ".explanation", "reaches slots 1 to 12");
  assert.equal(await page.locator(".cell.outside").count(), 1);
  await page.getByRole("slider", { name: "shape[0]" }).fill("2");
  await page.getByRole("slider", { name: "strides[0]" }).fill("0");
  await sees(page, ".cm-line", "t = x.as_strided((2, 3), (0, 4), 1)");
  await sees(page, '[data-tensor="t"]', "(0, 4)");
  assert.deepEqual(await textsOf(page, '[data-tensor="t"] .cell'), ["1", "5", "9", "1", "5", "9"]);
});

test("on a phone, the sliders leave their card in sight", async (t) => {
  const page = await visit(t, "", { viewport: { width: 375, height: 740 } });
  await page.getByRole("button", { name: "Sliders" }).click();
  const inSight = () => {
    const { shadowRoot } = document.querySelector("stridewise-view");
    const box = (selector) => shadowRoot.querySelector(selector).getBoundingClientRect();
    const { top, bottom } = box('[data-tensor="t"]');
    return top >= box(".head").bottom && bottom <= box(".inspector").top;
  };
  await page.waitForFunction(inSight);
  await page.getByRole("slider", { name: "offset" }).press("ArrowRight");
  await sees(page, ".explanation", "outside its storage");
  await page.waitForFunction(inSight);
});

test("on a phone, a module's error is traced, and no word of the timeline is cut", async (t) => {
  const page = await visit(t, "", { viewport: { width: 375, height: 740 } });
  await example(page, "The same error in a module");
  await sees(page, ".explanation", /line 10.*line 11.*line 16/);
  await sees(page, ".picture", "fc.weight");
  const cut = await page.locator(".ticks span").evaluateAll(
    (ticks) =>
      ticks.filter((tick) => {
        const range = new Range();
        range.selectNodeContents(tick);
        const [word, box] = [range, tick].map((each) => each.getBoundingClientRect());
        return word.top < box.bottom && word.width > box.width;
      }).length,
  );
  assert.equal(cut, 0);
});

test("refusals, copies, high ranks, mixed dtypes and large tensors are drawn", async (t) => {
  const page = await visit(t);
  await example(page, "A view that is refused");
  await sees(page, ".explanation", "Axes 0 and 1 cannot merge");
  await example(page, "A copy and its read order");
  await sees(page, ".explanation", "scalar kernel");
  assert.deepEqual(await textsOf(page, ".reads .chip"), ["1", "2", "3", "4", "5", "6"]);
  await example(page, "An in-place autograd error");
  await sees(
    page,
    ".explanation",
    /Saved here, line 4.*Overwritten here, line 5.*Needed here, line 6/,
  );
  await sees(page, ".explanation", "[2., 3.7183] instead of [1., 2.7183]");
  await page.getByRole("button", { name: /Saved here/ }).click();
  await sees(page, ".caption", "Line 4");
  await example(page, "A grid of grids");
  await sees(page, '[data-tensor="p"]', /\[0\].*\[1\].*\[2\]/);
  await example(page, "A million elements");
  await sees(page, ".explanation", "transpose kernel, with SIMD");
  await page.locator('[data-tensor="corner"] .heat').click();
  await sees(page, ".aliases", /waves\[(\d+), (\d+)\] corner\[\2, \1\]/);
  assert.ok((await page.locator(".picture *").count()) < 1000);
  await replaceScript(page, "f = torch.ones(1)\nh = f.view(torch.int16)");
  await sees(page, ".strip", "byte");
  assert.deepEqual(await textsOf(page, ".slot text:last-child"), ["00", "00", "80", "3f"]);
});

test("links open at their step and selection, and Share makes them", async (t) => {
  const [{ fragment }] = JSON.parse(fixture("links-v1.json"));
  const page = await visit(t, fragment);
  await sees(page, ".arithmetic", "t[2, 1] holds 5");
  await page.getByRole("button", { name: "Share" }).click();
  assert.equal(new URL(await page.getByLabel("Link").inputValue()).hash, fragment);
  const [, embed] = (await page.getByLabel("Embed").inputValue()).match(/src="([^"]+)"/);

  for (const format of ["SVG", "PNG"]) {
    const saving = page.waitForEvent("download");
    await page.getByRole("button", { name: `Save as ${format}` }).click();
    const file = readFileSync(await (await saving).path());
    if (format === "SVG") assert.match(String(file), /^<svg(?!.*var\(--).*>storage 1</s);
    else assert.ok(new Set(PNG.sync.read(file).data).size > 100);
  }

  await page.goto(embed.replaceAll("&amp;", "&"));
  await sees(page, ".top", "Open in the playground");
  await sees(page, ".arithmetic", "t[2, 1] holds 5");
  await page.evaluate(() => location.assign("#v=9&code=x"));
  await sees(page, ".notice", "newer playground");
});

test("text from a script stays text", async (t) => {
  const markup = "<img src=x id=planted>";
  const page = await visit(
    t,
    codeLink(`print("${markup}")\ntorch.ones(len("${markup}"))\nraise ValueError("${markup}")`),
  );
  await sees(page, ".output", markup);
  await sees(page, ".remark", markup);
  await page.getByLabel("Previous step").click();
  await sees(page, ".caption", "id=planted>");
  assert.equal(await page.locator("#planted").count(), 0);
});

test("Tab indents while one types, and otherwise passes through the editor", async (t) => {
  const page = await visit(t, codeLink("a = 1"));
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  const isEditing = () => page.locator(".cm-content").evaluate((text) => text.matches(":focus"));
  await page.getByLabel("Examples").focus();
  await press("Tab");
  assert.ok(await isEditing());
  await press("Tab");
  assert.ok(!(await isEditing()));
  await page.locator(".cm-line").click();
  await press("Tab", "Tab", "Shift+Tab", "Escape", "Tab");
  assert.ok(!(await isEditing()));
  await holds(page, "    a = 1");
});
