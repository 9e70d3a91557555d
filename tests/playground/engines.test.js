// The main flows from the offline file, in the other two browser engines where they are installed.
import assert from "node:assert/strict";
import { test } from "node:test";
import { OFFLINE } from "./offline.js";
import { ENGINES, eventually, KEYS, openWindow } from "./webdriver.js";

/** Runs in the page: the text and the middle of each match, in the picture's shadow tree too. */
function find(selector) {
  const roots = [document, document.querySelector("stridewise-view")?.shadowRoot];
  return roots
    .flatMap((root) => [...(root?.querySelectorAll(selector) ?? [])])
    .map((element) => {
      const { x, y, width, height } = element.getBoundingClientRect();
      return {
        height,
        text: element.textContent,
        middle: [x + width / 2, y + height / 2].map(Math.round),
      };
    });
}

/** Runs in the page. */
function dropPicture() {
  const canvas = Object.assign(document.createElement("canvas"), { width: 7, height: 5 });
  canvas.getContext("2d").fillRect(0, 0, 2, 2);
  canvas.toBlob((blob) => {
    const files = [new File([blob], "dot.png")];
    const event = Object.assign(new Event("drop", { bubbles: true }), {
      dataTransfer: { types: ["Files"], files },
    });
    document.body.dispatchEvent(event);
  });
}

for (const [name, engine] of Object.entries(ENGINES)) {
  test(`the main flows in ${name}`, { skip: !engine.isInstalled && "not on PATH" }, async (t) => {
    const window = await openWindow(t, engine);
    const sees = (selector, text = "") =>
      eventually(async () => {
        const found = await window.evaluate(find, selector);
        const match = found.find((each) => each.text.includes(text));
        assert.ok(match, `${selector} should show ${text}: ${found.map((each) => each.text)}`);
        return match;
      });
    const click = async (selector, text) => window.click((await sees(selector, text)).middle);
    const write = async (script) => {
      await click(".cm-line");
      await window.chord(KEYS.control, "a");
      await window.type(script);
    };

    await window.go(OFFLINE);
    await sees(".version", "version 1");
    await click('[data-tensor="col"] [data-index="1"]');
    await sees(".arithmetic", "slot 5");
    await click('[aria-label="Previous step"]');
    await sees(".version", "version 0");
    await sees(".arithmetic", "slot 5");

    await write("while n := 1: x = torch.randn(999, 999)");
    await sees(".status, .remark.failure", "loop at line 1");
    await window.type(`; break${KEYS.enter}x.t().stride()`);
    await sees(".remark.value", "(1, 999)");
    await window.reload();
    await sees(".remark.value", "(1, 999)");

    await click("nav a", "Lessons");
    await sees(".lesson-list");
    await window.back();
    await sees(".remark.value", "(1, 999)");
    await window.evaluate(dropPicture);
    await sees('[data-tensor="a"]', "(5, 7, 3)");

    await window.go(`${OFFLINE}#lesson=flat-memory`);
    await click(".choices button", "Slot 9");
    await click("button", "Try it yourself");
    await sees(".verdict", "Not yet.");
    await write("line = torch.arange(12); answer = line.view(2, 6)");
    await sees(".verdict", "Right.");
    await click("button", "JavaScript");
    await sees(".javascript", "view([2, 6])");
    await click("button", "Share");
    await sees(".caveat", "a file on your computer");
    const [dialog] = await window.evaluate(find, "dialog[open]");
    assert.ok(dialog.height < 600, `the dialog is ${dialog.height} pixels high`);
  });
}
