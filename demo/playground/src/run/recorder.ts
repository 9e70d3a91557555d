// Watches the interpreter, and turns each statement into a step of the timeline.
import { setMemoryLimit } from "stridewise";
import { Recorder as StepRecorder } from "stridewise/draw";
import type { Session } from "../libraries/common/session.ts";
import { samePlace } from "../libraries/common/write.ts";
import { Halt, PyError } from "../python/errors.ts";
import { repr } from "../python/format.ts";
import { limits, overLimit, spendOperations } from "../python/limits.ts";
import type { Scope } from "../python/scope.ts";
import type { ScriptHost } from "../python/script.ts";
import type { Action, Site } from "../python/syntax/tree.ts";
import type { Value } from "../python/values.ts";
import { type Header, receiverOf, resultsOf, targetOf } from "./describe.ts";
import type { Failure, Step, TensorState } from "./model.ts";
import { freeUnreachable, type Named, namedIn, namedTensors } from "./snapshot.ts";

/** Follows a run, statement by statement. */
export interface Listener {
  begin?(statement: Site): void;
  print?(values: Value[], text: string): void;
  end?(shown: Named[]): void;
  /** Called often while the script runs, with a way to find the loop that it is in. */
  tick?(busiestLoop: () => LoopCount | undefined): void;
}

export type LoopCount = Scope["loops"][number];

/** The characters of a bare expression's value that are shown. */
const LONGEST_VALUE = 2_000;
/** What looking for unreachable tensors costs, in Python operations. */
const COLLECTION_COST = 100;

/** What is known of a console session, which also shows the bare values in a loop. */
interface Console {
  /** Whether it uses `_`, the last value shown. That name keeps the value alive. */
  usesLastValue: boolean;
}

export class Recorder implements ScriptHost {
  readonly steps: Step[] = [];
  output = "";
  /** It hears from the core what each op does. */
  private readonly memory = new StepRecorder();
  private readonly failures = new WeakMap<PyError, Failure>();

  /** The statements that are running, outermost first. */
  private readonly running: { statement: Site; scope: Scope; hasStep: boolean }[] = [];
  /** The first tensor made in the current call. Older ones may be in use by its caller. */
  private firstSerial = 0;
  private shown: Named[] = [];
  private printed: Value[] = [];
  /** While a value's `__repr__` runs for the console, which is no part of the script. */
  private muted = false;
  /** The latest statement since the last step that got none. */
  private unrecorded: Site | null = null;
  private tensorsAtCollection = 0;

  constructor(
    private readonly session: Session,
    private readonly modules: Map<string, Value>,
    private readonly console: Console | null,
    private readonly listener?: Listener,
  ) {}

  module = (name: string) => this.modules.get(name);
  /** Call it before the script's tensors are freed. */
  finish = () => void this.memory.finish();
  failureOf = (error: PyError | null) => (error && this.failures.get(error)) ?? null;

  print(values: Value[], text: string): void {
    if (this.muted) return;
    if (this.output.length + text.length > limits.outputLength) {
      throw overLimit(limits.outputLength, "characters of output", "Print less.");
    }
    this.output += text;
    this.printed = values;
    this.listener?.print?.(values, text);
  }

  /** Of the loops that are running, the one that has gone round most often. */
  private readonly busiestLoop = (): LoopCount | undefined =>
    this.running
      .flatMap(({ scope }) => scope.chain.flatMap(({ loops }) => loops))
      .sort((a, b) => b.turns - a.turns)[0];

  settle(scope: Scope, error: PyError | null): void {
    const failure = this.failureOf(error);
    if (failure) failure.caught = false;
    if (!this.unrecorded) return;
    const count = limits.steps.toLocaleString("en-US");
    this.session.note(
      `The timeline is full at ${count} steps. The rest of this block ran, and this step shows how it ended.`,
    );
    this.record({ ...this.unrecorded, kind: "header" }, scope, null, null);
  }

  activation<T>(run: () => T): T {
    const outer = this.firstSerial;
    this.firstSerial = this.session.tensorsMade;
    try {
      return run();
    } finally {
      this.firstSerial = outer;
    }
  }

  quietly<T>(site: Site, scope: Scope, run: () => T): T {
    return this.watching({ ...site, kind: "header" }, scope, run);
  }

  /** Gives an error the line of the innermost statement, and a step there. */
  private watching<T>(statement: Action | Header, scope: Scope, run: () => T): T {
    const frame = { statement, scope, hasStep: false };
    this.running.push(frame);
    this.memory.begin(statement);
    try {
      this.listener?.tick?.(this.busiestLoop);
      return run();
    } catch (thrown) {
      const error = asPyError(thrown);
      if (error.line === 0 && !this.session.tracing && !this.muted)
        this.fail(statement, scope, error);
      throw error;
    } finally {
      this.running.pop();
      if (!frame.hasStep) this.memory.skip();
    }
  }

  private fail(statement: Action | Header, scope: Scope, error: PyError): void {
    const { type, message } = error;
    const loop = type === "Limit" && this.busiestLoop();
    const blame =
      loop && loop.turns > 1
        ? ` The loop at line ${loop.line} had gone round ${loop.turns.toLocaleString("en-US")} times.`
        : "";
    error.line = statement.line;
    this.failures.set(error, { type, message: message + blame, line: error.line, caught: true });
    // A loop may catch errors without end, and the one that ends the script must still get its step.
    if (this.steps.length > limits.steps && this.steps.at(-1)?.failure?.caught) {
      this.steps.pop();
      this.memory.steps.pop();
    }
    this.record(statement, scope, null, error);
  }

  step(statement: Action, scope: Scope, run: () => Value): Value {
    const { session } = this;
    if (session.tracing || this.muted) return run();
    this.printed = [];
    this.listener?.begin?.(statement);
    return this.watching(statement, scope, () => {
      const value = run();
      if (this.steps.length < limits.steps || statement.topLevel)
        this.record(statement, scope, value, null);
      else this.pass(statement, value);
      return value;
    });
  }

  /** Ends a statement for which the timeline has no room. */
  private pass(statement: Site, value: Value): void {
    this.unrecorded = this.running[0]?.statement ?? statement;
    if (this.session.tensorsMade === this.tensorsAtCollection) return;
    spendOperations(COLLECTION_COST);
    this.collect([value]);
  }

  private collect(roots: Value[]): void {
    freeUnreachable(
      this.session,
      [...roots, ...this.running.map(({ scope }) => scope)],
      this.firstSerial,
    );
    this.tensorsAtCollection = this.session.tensorsMade;
  }

  /** What a console shows for a statement, where a script shows nothing. It also becomes `_`. */
  private consoleValue(statement: Action | Header, scope: Scope, value: Value): string | null {
    if (statement.kind !== "expression" || value === null) return null;
    if (scope.kind !== "script" || (scope.loops.length > 0 && !this.console)) return null;
    // A string by itself is a comment.
    if (statement.value.kind === "constant" && typeof value === "string") return null;
    this.muted = true;
    try {
      const text = repr(value);
      if (this.console?.usesLastValue) scope.chain[0].set("_", value);
      return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text;
    } catch (error) {
      if (error instanceof PyError) return null;
      throw error;
    } finally {
      this.muted = false;
    }
  }

  private record(
    statement: Action | Header,
    scope: Scope,
    value: Value,
    error: PyError | null,
  ): void {
    const { session } = this;
    // A script that has used up its memory must still be shown.
    setMemoryLimit(Infinity);
    const before = new Map(this.shown.map(({ name, tensor }) => [name, tensor]));
    const named = namedTensors(scope);
    const results = resultsOf(statement, value, this.printed).filter(
      ({ tensor }) =>
        !named.some(
          (other) =>
            other.tensor === tensor ||
            (other.role === "part" && samePlace(other.tensor.handle, tensor.handle)),
        ),
    );
    const shown = [...named, ...results];
    const computed = new Set(namedIn("", value, "result").map(({ tensor }) => tensor));
    const made = shown.filter(
      ({ name, tensor, role }) =>
        role === "result" ||
        (statement.kind === "assign" &&
          computed.has(tensor) &&
          (before.get(name) !== tensor || name === statement.targets[0].text)),
    );

    const failure = this.failureOf(error);
    const frame = this.running.at(-1);
    if (!frame || frame.hasStep) this.memory.begin(statement);
    const step = this.memory.end(
      shown.map(({ name, role, tensor }) => ({
        name,
        role,
        tensor: tensor.handle,
        byteStrides: tensor.library === "numpy",
      })),
      {
        made: made.map(({ name }) => name),
        failure,
        operandName: receiverOf(statement),
        resultName: targetOf(statement),
      },
    );
    if (frame) frame.hasStep = true;

    this.listener?.end?.(shown);
    this.shown = shown;
    session.capMemory();
    const shownValue = this.consoleValue(statement, scope, value);
    this.collect([value, ...shown.map(({ tensor }) => tensor)]);

    const [outermost = { statement }] = this.running;
    this.steps.push({
      ...step,
      tensors: step.tensors.map((state) => withLibraryFacts(state, shown)),
      lastLine: statement.lastLine,
      blockEnd: outermost.statement.blockEnd,
      topLevel: statement.topLevel,
      liveBytes: session.liveBytes,
      ...session.takeRemarks(),
      failure,
      value: shownValue,
      outputLength: this.output.length,
    });
    this.unrecorded = null;
  }
}

function withLibraryFacts(state: TensorState, shown: Named[]): TensorState {
  if (state.requiresGrad) return state;
  const tensor = shown.find(({ name }) => name === state.name)?.tensor;
  return tensor?.base && !tensor.handle.disposed && tensor.requiresGrad
    ? { ...state, requiresGrad: true }
    : state;
}

function asPyError(thrown: unknown): PyError {
  if (thrown instanceof PyError) return thrown;
  const message = thrown instanceof Error ? thrown.message : String(thrown);
  if (/call stack|recursion/i.test(message))
    return new Halt("RecursionError", "this value is nested too deeply, or holds itself");
  return new Halt("InternalError", `The playground failed on this line: ${message}`);
}
