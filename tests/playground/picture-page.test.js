// The live picture in Chromium: in the playground, and in the JavaScript demo.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { cell, codeLink, sees, textsOf, visit } from "./browser.js";

const inPlayground = (path) =>
  fileURLToPath(new URL(`../../demo/playground/${path}`, import.meta.url));

/** Whether all of the first match lies within the part of the picture that shows. */
const isInView = (locator) =>
  locator.first().evaluate((element) => {
    const [box, room] = [element, element.closest(".stage")].map((e) => e.getBoundingClientRect());
    return box.top >= room.top && box.bottom <= room.bottom;
  });

/** The visible texts that are smaller than 11 px on the screen, or that stick out of their frame. */
const illegible = (page) =>
  page.locator("body *").evaluateAll((elements) =>
    elements
      .filter((element) => [...element.childNodes].some((node) => node.data?.trim()))
      .filter((element) => element.checkVisibility())
      .filter((element) => {
        const scale = element.getScreenCTM?.().a ?? 1;
        const frame = element.closest(".card, .explanation, .panel")?.querySelector("rect");
        const [own, room] = [element, frame ?? element].map((e) => e.getBoundingClientRect());
        const size = Number.parseFloat(getComputedStyle(element).fontSize) * scale;
        return size < 10.99 || own.right > room.right + 1 || own.left < room.left - 1;
      })
      .map(({ textContent }) => textContent),
  );

const FIVE = [..."abcde"].map((name) => `${name} = torch.zeros(6, 8)\n`).join("");

test("a write is brought into view, and choosing a cell scrolls nothing", async (t) => {
  const page = await visit(t, codeLink(`${FIVE}a[0, 0] = 1\ne[5, 7] = 1`));
  await sees(page, ".caption", "Line 7");
  assert.ok(await isInView(page.locator(".written")));
  await page.getByLabel("Previous step").click();
  await sees(page, ".caption", "Line 6");
  assert.ok(await isInView(page.locator(".written")));

  const far = cell(page, "d", "2,3");
  await far.scrollIntoViewIfNeeded();
  const before = await far.boundingBox();
  await far.click();
  await sees(page, ".arithmetic", "d[2, 3]");
  assert.ok(Math.abs((await far.boundingBox()).y - before.y) < 2);
  assert.ok(await isInView(far));
  for (let row = 0; row < 3; row++) await page.keyboard.press("ArrowDown");
  await sees(page, ".arithmetic", "d[5, 3]");
  assert.ok(await isInView(cell(page, "d", "5,3")));
});

test("all text is legible at 1280x720, in lessons and at real sizes", async (t) => {
  const page = await visit(t);
  const go = (fragment) => page.evaluate((to) => location.assign(to), fragment);
  for (const [id, landmark] of [
    ["when-view-works", "cannot merge"],
    ["channels-last", "storage 2"],
    ["windows", "back"],
    ["tracing", "apart"],
    ["cache-lines", "A plain loop"],
  ]) {
    await go(`#lesson=${id}`);
    await page.locator(".choices button").first().click();
    await sees(page, ".picture", landmark);
    assert.deepEqual(await illegible(page), [], id);
    const cut = (boxes) => boxes.some((box) => box.scrollWidth > box.clientWidth);
    assert.equal(await page.locator(".output, .stage").evaluateAll(cut), false, id);
  }
  await page.getByRole("button", { name: "Play both orders" }).press("Enter");
  await sees(page, ".traffic", /A plain loop: \d\d? lines?/);
  await page.getByRole("link", { name: "copy race", exact: true }).click();
  await page.locator(".race").waitFor();

  await go(codeLink("x = torch.zeros(8, 3, 224, 224)\nnhwc = x.permute(0, 2, 3, 1).contiguous()"));
  await sees(page, ".picture", "nhwc");
  assert.deepEqual(await illegible(page), []);
  await page.locator('[data-tensor="x"] .later-planes').click();
  await sees(page, ".arithmetic", /^x\[1, \d, 0, 0\]/);
});

test("the picture lab puts pictures first, and Layout swaps them for the axes", async (t) => {
  const page = await visit(t, "#picture");
  const counts = () => Promise.all([".coloured", ".diagram"].map((s) => page.locator(s).count()));
  await sees(page, ".title", "mirror");
  assert.deepEqual(await counts(), [3, 0]);
  await page.getByRole("button", { name: "Layout" }).click();
  await sees(page, ".diagram", "reversed");
  assert.deepEqual(await counts(), [0, 3]);
});

test("the keyboard follows an in-place error, and its panel and the focus stay", async (t) => {
  const page = await visit(
    t,
    codeLink("w = torch.ones(2, requires_grad=True)\ny = w.exp()\ny += 1\ny.sum().backward()"),
  );
  await page.getByRole("button", { name: /Saved here/ }).press("Enter");
  await sees(page, ".caption", "Line 2");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await sees(page, ".caption", "Line 3");
  await sees(page, ".milestone:focus", "Overwritten here");
  await page.getByLabel("Previous step").press("ArrowLeft");
  await sees(page, ".caption", "Line 2");
});

test("the JavaScript demo is linked, runs beside its source, and passes axe", async (t) => {
  const server = spawn(process.execPath, [inPlayground("serve.js"), "0"]);
  t.after(() => server.kill());
  const [address] = String(await once(server.stdout, "data")).match(/http:\/\/127\.0\.0\.1:\d+\//);
  const page = await visit(t, address);
  await page.getByRole("link", { name: "JS demo" }).click();
  await sees(page, ".source", "inner.add_(velocity)");
  await sees(page, ".version", /^version 1$/);
  await page.getByRole("button", { name: "Play" }).click();
  await sees(page, ".version", /version \d\d/);
  await page.getByRole("button", { name: "Pause" }).click();
  assert.ok((await textsOf(page, ".title")).includes("height"));
  assert.ok(await isInView(page.locator(".panel").last()));
  await page.evaluate(
    () => void document.querySelector("stridewise-view").tensors.velocity.requiresGrad_(),
  );
  await sees(page, '[data-tensor="velocity"]', "leaf");
  assert.deepEqual(await illegible(page), []);

  await page.evaluate(readFileSync(inPlayground("node_modules/axe-core/axe.min.js"), "utf8"));
  for (const [colorScheme, width] of [
    ["light", 1280],
    ["dark", 375],
  ]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 720 });
    await page.locator(`.view.${colorScheme}`).waitFor();
    const { violations } = await page.evaluate(() => axe.run({ preload: false }));
    assert.deepEqual(
      violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
      [],
    );
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  }
});
