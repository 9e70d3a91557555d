// A script as stridewise JavaScript: the calls that it made, so loops and functions come unrolled.
import { PyTensor } from "../libraries/common/tensor.ts";
import { Halt } from "../python/errors.ts";
import { str } from "../python/format.ts";
import type { Site } from "../python/syntax/tree.ts";
import { isReal, sequenceOf, type Value } from "../python/values.ts";
import { type Call, CallLog, type Code, commaSeparated } from "./calls.ts";
import type { Listener } from "./recorder.ts";
import { type Files, runScript } from "./run.ts";
import type { Named } from "./snapshot.ts";

/** The reads that can stand for a printed Python value. */
const READS =
  /^\.(shape|strides|offset|version|isContiguous|isLeaf|requiresGrad|item|toArray|overlaps)$/;

const RESERVED =
  /^(sw|nn|assert|console|readFileSync|readNpy|readNpz|readTorch|undefined|NaN|Infinity|Uint8Array|arguments|eval|await|case|catch|const|debugger|default|delete|do|enum|export|extends|false|function|implements|instanceof|interface|let|new|null|package|private|protected|public|static|super|switch|this|throw|true|typeof|var|void)$/;

/** Nobody reads more, and a training loop would go on for megabytes. */
const MOST_STATEMENTS = 300;

class Transcript implements Listener {
  /** Calls in order, among the comments that quote the Python. */
  private readonly entries: (Call | string)[] = [];
  private readonly wantedNames = new Map<Call, string>();
  private readonly bound = new Map<string, Call>();
  private reads: Call[] = [];
  private statementCount = 0;
  readonly log = new CallLog((call) => {
    this.entries.push(call);
    if (READS.test(String(call.code[1]))) this.reads.push(call);
  });

  get isCutShort(): boolean {
    return this.statementCount > MOST_STATEMENTS;
  }

  /** Adds the call of the core that the last statement failed in, if that is where it failed. */
  addRefusedCall(): void {
    const { refused } = this.log;
    if (refused)
      this.entries.push({ code: ["assert.throws(() => ", ...refused, ")"], effect: true });
  }

  begin({ text }: Site): void {
    this.statementCount++;
    if (this.isCutShort) throw new Halt("Limit", "the listing is full");
    this.log.refused = null;
    this.entries.push(`// ${text.replace(/\s+/g, " ")}`);
    this.reads = [];
  }

  print(values: Value[]): void {
    const args = values.toReversed().map((value) => this.printed(value));
    this.entries.push({
      code: ["console.log(", ...commaSeparated(args.reverse()), ")"],
      effect: true,
    });
  }

  /** The latest read that gave this value, or else the value's text. */
  private printed(value: Value): Code {
    if (value instanceof PyTensor) return this.log.literal(value.handle);
    const plain = (item: Value): string =>
      sequenceOf(item)?.map(plain).join() ?? (isReal(item) ? String(item) : "?");
    const at = this.reads.findLastIndex(
      (read) => String(read.value) === plain(value) && Array.isArray(read.value) === !isReal(value),
    );
    if (at >= 0) return this.reads.splice(at).slice(0, 1);
    return this.log.literal(isReal(value) && typeof value !== "bigint" ? value : str(value));
  }

  end(shown: Named[]): void {
    for (const { name, tensor, role } of shown) {
      const maker = this.log.makerOf(tensor.handle);
      if (!maker || name.endsWith(".grad") || this.bound.get(name) === maker) continue;
      if (role === "result") maker.effect = true;
      else {
        this.bound.set(name, maker);
        const alias: Call = this.wantedNames.has(maker) ? { code: [maker], effect: false } : maker;
        if (alias !== maker) this.entries.push(alias);
        this.wantedNames.set(alias, name.replace(/\['|\./g, "_").replace(/\P{ID_Continue}/gu, ""));
      }
    }
  }

  /** The calls that get a line of their own. The rest are unused, or written inside their one user. */
  private statements(): Set<Call> {
    const own = new Set<Call>();
    const users = new Map<Call, number[]>();
    let barrier = Infinity;
    for (let at = this.entries.length - 1; at >= 0; at--) {
      const call = this.entries[at];
      if (typeof call === "string") {
        barrier = at;
        continue;
      }
      const uses = users.get(call) ?? [];
      const named = this.wantedNames.has(call);
      if (uses.length === 0 && !call.effect && !named) continue;
      const inline = !named && uses.length === 1 && uses[0] <= barrier;
      if (!inline) own.add(call);
      if (!named && !inline && uses.length > 0) this.wantedNames.set(call, "temporary");
      if (call.effect) barrier = at;
      for (const part of call.code) {
        if (typeof part !== "string")
          users.set(part, [...(users.get(part) ?? []), inline ? uses[0] : at]);
      }
    }
    return own;
  }

  lines(): string[] {
    const own = this.statements();
    const names = new Map<Call, string>();
    const taken = new Set<string>();
    const write = ({ code }: Call): string =>
      code
        .map((part) => (typeof part === "string" ? part : (names.get(part) ?? write(part))))
        .join("");
    return this.entries.flatMap((entry) => {
      if (typeof entry === "string") return ["", entry];
      if (!own.has(entry)) return [];
      const wanted = this.wantedNames.get(entry);
      if (!wanted) return [`${write(entry)};`];
      let name = wanted;
      for (let count = 2; taken.has(name) || RESERVED.test(name); count++)
        name = `${wanted}_${count}`;
      const line = `const ${name} = ${write(entry)};`;
      taken.add(name);
      names.set(entry, name);
      return [line];
    });
  }
}

export function toJavaScript(source: string, files: Files = new Map()): string {
  const transcript = new Transcript();
  const { log } = transcript;
  const { failure } = log.during(() => runScript(source, { files, listener: transcript }));
  if (failure && !transcript.isCutShort) transcript.addRefusedCall();
  const body = transcript.lines().join("\n");
  const header = ['import * as sw from "stridewise";'];
  if (/^(?!\/\/).*\bnn\.\w+\(/m.test(body)) header.push('import * as nn from "stridewise/nn";');
  const readers = new Set(body.replace(/^\/\/.*/gm, "").match(/\w+(?=\(readFileSync)/g));
  if (readers.size > 0) {
    header.push(
      `import { ${[...readers].join(", ")} } from "stridewise/io";`,
      'import { readFileSync } from "node:fs";',
    );
  }
  if (/^assert\.throws/m.test(body)) header.push('import assert from "node:assert";');
  if (/^(?!\/\/).*(sw\.rand|nn\.dropout)/m.test(body)) header.push("", "sw.manualSeed(0);");
  const lines = [...header, body];
  if (transcript.isCutShort)
    lines.push("", `// The listing ends here, after ${MOST_STATEMENTS} statements.`);
  else if (failure?.type === "Unlisted") lines.push(`// The listing ends here: ${failure.message}`);
  else if (failure) lines.push(`// Line ${failure.line} stops the script with ${failure.type}.`);
  return `${lines.join("\n")}\n`;
}
