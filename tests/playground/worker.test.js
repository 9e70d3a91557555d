// The page stays usable whatever its script does, in Chromium.
import assert from "node:assert/strict";
import { test } from "node:test";
import { codeLink, holds, replaceScript, sees, visit } from "./browser.js";

test("beside an endless loop the page takes keys and names the loop, and a key ends the run", async (t) => {
  const page = await visit(t);
  await sees(page, ".tag", "write");
  const loop = "n = 0\nwhile True:\n    x = torch.randn(1000, 1000)";
  // The work limit would end the loop. This worker hangs at its first report, so only a cancel does.
  const [worker] = page.workers();
  await worker.evaluate(() => {
    const report = postMessage;
    globalThis.postMessage = (reply) => {
      report(reply);
      for (;;);
    };
  });
  await replaceScript(page, loop);
  await sees(page, ".status", "the loop at line 2");
  const ended = worker.waitForEvent("close");
  await page.keyboard.type("; break");
  await holds(page, `${loop}; break`);
  await ended;
  await sees(page, '[data-tensor="x"]', "(1000, 1000)");
});

test("a fault in the worker shows a message, and the next edit runs afresh", async (t) => {
  const page = await visit(t);
  await sees(page, ".tag", "write");
  await page.workers()[0].evaluate(() => {
    globalThis.postMessage = () => {
      throw new Error("broken on purpose");
    };
  });
  await replaceScript(page, "print(1)");
  await sees(page, ".status.problem", "broken on purpose");
  await page.keyboard.type("; print(23)");
  await sees(page, ".output", "23");
});

test("a value shows at its line, and an error after a long paste comes into view", async (t) => {
  const page = await visit(t, codeLink(">>> np.zeros((2, 3)).strides"));
  await sees(page, ".remark.value", "(24, 8)");
  assert.equal(await page.locator(".output").count(), 0);

  const editor = page.getByRole("textbox", { name: "Python script" });
  await editor.press("ControlOrMeta+A");
  await editor.evaluate(
    (content, text) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", text);
      content.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
    },
    `${"a = 1\n".repeat(60)}for i in nothing:\n${"    a = 2\n".repeat(120)}`,
  );
  await page.waitForFunction(() => {
    const [error, box] = [".remark.failure", ".cm-scroller"].map((selector) =>
      document.querySelector(selector)?.getBoundingClientRect(),
    );
    return error && error.top >= box.top && error.bottom <= box.bottom;
  });
});
