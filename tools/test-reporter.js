// A reporter for `node --test`: each failure in full, then one line of counts.
/** @import { TestEvent } from "node:test/reporters" */
import { relative } from "node:path";
import { inspect } from "node:util";

/** @param {AsyncIterable<TestEvent>} events */
export default async function* report(events) {
  const start = performance.now();
  const counts = { passed: 0, failed: 0, skipped: 0 };
  /** @type {Map<string, string>} what each file printed, to show only if it fails */
  const printed = new Map();
  for await (const { type, data } of events) {
    if (type === "test:stdout" || type === "test:stderr") {
      const file = relative(".", data.file);
      printed.set(file, (printed.get(file) ?? "") + data.message);
    } else if (type === "test:pass" && data.details.type !== "suite") {
      counts[data.skip ? "skipped" : "passed"]++;
    } else if (type === "test:fail") {
      const { error } = data.details;
      if (Reflect.get(error, "failureType") === "subtestsFailed") continue;
      counts.failed++;
      const file = relative(".", data.file ?? data.name);
      const reason = typeof error.cause === "string" ? error.cause : inspect(error.cause ?? error);
      yield `FAILED ${file}: ${data.name}\n${printed.get(file) ?? ""}${reason}\n\n`;
      printed.delete(file);
    } else if (type === "test:diagnostic" && /^(Error|Warning):/.test(data.message)) {
      // Such as an exception that came after its test had ended.
      yield `${data.message}\n`;
    }
  }
  const summary = Object.entries(counts)
    .filter(([outcome, count]) => count > 0 || outcome === "passed")
    .map(([outcome, count]) => `${count} ${outcome}`);
  const seconds = Math.round((performance.now() - start) / 1000);
  yield `${process.env.SUITE ?? "tests"}: ${summary.join(", ")} (${seconds} s)\n`;
}
