// Lessons, labs, access and the demo server, in Chromium.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { PNG } from "pngjs";
import { writeNpy, writeNpz } from "stridewise/io";
import { codeLink, drop, replaceScript, sees, textsOf, visit } from "./browser.js";
import { lessons, playground, sw } from "./support.js";

const inPlayground = (path) =>
  fileURLToPath(new URL(`../../demo/playground/${path}`, import.meta.url));
const press = (page, name) => page.getByRole("button", { name }).press("Enter");

const coveredHeadings = (page) =>
  page
    .locator(".storage-heading")
    .evaluateAll((headings) =>
      headings
        .filter(({ children: [words, badge] }) => words.getBBox().width > badge.getBBox().x)
        .map(({ textContent }) => textContent),
    );

test("each lesson can be finished by keyboard", async (t) => {
  const page = await visit(t, `#lesson=${lessons[0].id}`);
  for (const lesson of lessons) {
    await sees(page, ".guide h2", lesson.title.replaceAll("`", ""));
    await page
      .locator(".choices button")
      .nth(lesson.choices.findIndex(({ right }) => right))
      .press("Enter");
    await sees(page, ".verdict", "Right.");
    assert.deepEqual(await coveredHeadings(page), [], lesson.id);
    await press(page, "Try it yourself");
    await sees(page, ".verdict", "Not yet.");
    await replaceScript(page, playground.solved(lesson));
    await page.locator(".guide a.primary").press("Enter");
  }
  await sees(page, ".page", `${lessons.length} lessons`);
  assert.equal(await page.locator(".done").count(), lessons.length);
});

test("the picture lab takes a picture or a .npy, and refuses other files", async (t) => {
  const page = await visit(t, "#picture");
  const choose = (name, bytes) =>
    page
      .locator("[type=file]")
      .setInputFiles({ name, mimeType: "application/octet-stream", buffer: Buffer.from(bytes) });
  for (const recipe of await textsOf(page, ".guide button")) {
    await press(page, recipe);
    await sees(page, ".guide [aria-pressed=true]", recipe);
    assert.deepEqual(await textsOf(page, ".remark"), [], recipe);
  }
  const png = new PNG({ width: 2, height: 2 });
  png.data.set([10, 20, 30, 255]);
  await choose("<b>a\n.png", PNG.sync.write(png));
  await sees(page, ".cm-line", "# <b>a .png as RGB");
  await sees(page, '[data-tensor="a"]', "(2, 2, 3)");
  assert.deepEqual((await textsOf(page, '[data-tensor="a"] .cell')).slice(0, 3), [
    "10",
    "20",
    "30",
  ]);

  const npy = writeNpy(sw.arange(6, { shape: [2, 3] }));
  await choose('it\'s "x".npy', npy);
  await sees(page, '[data-tensor="t"]', "(3, 2)");
  await choose("cut.npy", npy.subarray(0, -1));
  await sees(page, ".notice", "cut.npy was not opened");
  await choose("notes.txt", "hello");
  await sees(page, ".notice", "it is no picture that this browser can decode");
  await sees(page, '[data-tensor="t"]', "(3, 2)");
});

test("a saved slice shows its whole storage, and comes back as a dropped checkpoint", async (t) => {
  const script = `x = torch.arange(1000)
torch.save({"epoch": 3, "model": {"fc.bias": x[:2]}}, "slice.pt")
torch.save(x[:2].clone(), "clone.pt")`;
  const page = await visit(t, codeLink(script));
  await sees(page, ".written button", /slice\.pt [89]\.\d+ KiB/);
  await sees(page, ".written button", /clone\.pt (\d+ B|1\.\d+ KiB)/);
  const saving = page.waitForEvent("download");
  await page.getByRole("button", { name: "slice.pt" }).click();
  const checkpoint = readFileSync(await (await saving).path());

  await drop(page, "mine.pt", checkpoint);
  await sees(page, ".card", /fc\.bias.*\(2,\)/);
  await sees(page, ".storage-heading", "7.81 KiB");
  await drop(page, "cut.pt", checkpoint.subarray(0, 99));
  await sees(page, ".notice", "cut.pt was not opened");
  await drop(page, "arrays.npz", writeNpz({ left: sw.zeros([3]) }));
  await sees(page, ".card", /saved\['left'\].*\(3,\)/);
});

test("the race runs in workers, and both copies agree", async (t) => {
  const page = await visit(t, "#race");
  const worker = page.waitForEvent("worker");
  await press(page, "Start the race");
  await worker;
  await page.getByText("Done.").waitFor({ timeout: 120_000 });
  for (const ratio of await textsOf(page, ".ratio"))
    assert.match(ratio, /^[\d.]+× the loop's speed/);
  await sees(page, ".race li", "kernel deinterleave");
});

const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true, colorScheme: "dark" };

for (const [device, options] of Object.entries({
  "a light projector": {},
  "a dark phone": PHONE,
})) {
  test(`on ${device}, axe finds nothing serious and nothing sticks out`, async (t) => {
    const page = await visit(t, "", options);
    await page.evaluate(readFileSync(inPlayground("node_modules/axe-core/axe.min.js"), "utf8"));
    const audit = async (where) => {
      const { violations } = await page.evaluate(() => axe.run({ resultTypes: ["violations"] }));
      const serious = violations.filter(
        ({ impact }) => impact === "serious" || impact === "critical",
      );
      assert.deepEqual(
        serious.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`),
        [],
        where,
      );
      assert.ok(
        await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth),
        where,
      );
      assert.equal(await page.evaluate(() => document.getAnimations().length), 0, where);
    };
    await press(page, "Sliders");
    await audit("the first screen");
    for (const [fragment, landmark] of [
      [codeLink(playground.examples["An in-place autograd error"]), ".milestone >> nth=0"],
      ["#lessons", ".lesson-list"],
      ["#lesson=expand", ".choices"],
      ["#picture", ".drop-zone"],
      ["#race", ".race"],
    ]) {
      await page.evaluate((to) => location.assign(to), fragment);
      await page.locator(landmark).waitFor();
      await audit(landmark);
    }
  });
}

test("the demo server prints a loopback address that shows the page", async (t) => {
  const server = spawn(process.execPath, [inPlayground("serve.js"), "0"]);
  t.after(() => server.kill());
  const [address] = String(await once(server.stdout, "data")).match(/http:\/\/127\.0\.0\.1:\d+\//);
  assert.equal((await fetch(`${address}package.json`)).status, 404);
  const page = await visit(t, address);
  await sees(page, ".version", "version 1");
  await press(page, "Switch between light and dark");
  assert.equal(await page.evaluate(() => getComputedStyle(document.body).colorScheme), "dark");
  await press(page, "Share");
  await sees(page, ".caveat", "served by your own computer");
});
