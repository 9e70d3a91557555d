// Watches the interpreter, and turns each statement into a step of the timeline.
import { setMemoryLimit } from "stridewise";
import { Halt, PyError } from "../python/errors.ts";
import { limits, overLimit } from "../python/limits.ts";
import type { Host, Scope } from "../python/scope.ts";
import type { Action, Site } from "../python/syntax/tree.ts";
import type { Value } from "../python/values.ts";
import { samePlace } from "../tensors/moves.ts";
import type { Session } from "../tensors/session.ts";
import { graphClock, traceConflict } from "./conflict.ts";
import { type Header, layoutRefusal, resultsOf, tagOf } from "./describe.ts";
import type { Contents, Step } from "./model.ts";
import {
  freeUnreachable,
  type Named,
  namedIn,
  namedTensors,
  readContents,
  storageStates,
  tensorState,
} from "./snapshot.ts";

/** Thrown through the interpreter once the wanted step is recorded. */
export class Pause {}

/** Follows a run, statement by statement. */
export interface Listener {
  begin(statement: Site): void;
  print(values: Value[], text: string): void;
  end(shown: Named[]): void;
}

export class Recorder implements Host {
  readonly steps: Step[] = [];
  output = "";
  private readonly clocks: number[] = [];

  /** The statements that are running, outermost first. */
  private readonly running: { statement: Site; scope: Scope }[] = [];
  /** The first tensor made in the current call. Older ones may be in use by its caller. */
  private firstSerial = 0;
  private shown: Named[] = [];
  private printed: Value[] = [];

  constructor(
    private readonly session: Session,
    private readonly modules: Map<string, Value>,
    private readonly lastStep: number,
    private readonly listener?: Listener,
  ) {}

  module = (name: string) => this.modules.get(name);
  contents = (): Contents => readContents(this.session, this.shown);

  print(values: Value[], text: string): void {
    if (this.output.length + text.length > limits.outputLength) {
      throw overLimit(limits.outputLength, "characters of output", "Print less.");
    }
    this.output += text;
    this.printed = values;
    this.listener?.print(values, text);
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
    this.running.push({ statement, scope });
    try {
      return run();
    } catch (thrown) {
      if (thrown instanceof Pause) throw thrown;
      const error = asPyError(thrown);
      if (error.line === 0 && !this.session.tracing) {
        error.line = statement.line;
        this.record(statement, scope, null, error);
      }
      throw error;
    } finally {
      this.running.pop();
    }
  }

  step(statement: Action, scope: Scope, run: () => Value): Value {
    const { session } = this;
    if (session.tracing) return run();
    const outer = session.effects;
    const effects = session.freshEffects();
    session.effects = effects;
    this.printed = [];
    this.listener?.begin(statement);
    try {
      return this.watching(statement, scope, () => {
        if (this.steps.length >= limits.steps)
          throw overLimit(limits.steps, "steps", "Loop fewer times.");
        const value = run();
        this.record(statement, scope, value, null);
        return value;
      });
    } finally {
      session.effects = this.running.some(({ scope: caller }) => caller !== scope)
        ? outer.including(effects)
        : session.freshEffects();
    }
  }

  private record(
    statement: Action | Header,
    scope: Scope,
    value: Value,
    error: PyError | null,
  ): void {
    const { session } = this;
    const { effects } = session;
    const { trouble } = effects;
    // A script that has used up its memory must still be shown.
    setMemoryLimit(Infinity);
    const before = new Map(this.shown.map(({ name, tensor }) => [name, tensor]));
    const named = namedTensors(session, scope);
    const results = resultsOf(statement, value, effects, this.printed).filter(
      ({ tensor }) =>
        !named.some(
          (other) =>
            other.tensor === tensor ||
            (other.role === "part" && samePlace(other.tensor.handle, tensor.handle)),
        ),
    );
    const shown = [...named, ...results];
    const refusal =
      !error || !trouble
        ? null
        : trouble.kind === "version"
          ? traceConflict(session, trouble, this.steps, this.clocks, shown)
          : layoutRefusal(statement, trouble, shown);
    const tensors = shown.map(tensorState);
    const storages = storageStates(session, shown);
    const computed = new Set(namedIn("", value, "result").map(({ tensor }) => tensor));
    const made = shown.filter(
      ({ name, tensor, role }) =>
        role === "result" ||
        (statement.kind === "assign" &&
          computed.has(tensor) &&
          (before.get(name) !== tensor || name === statement.targets[0].text)),
    );

    const tag = error ? "error" : tagOf(statement, effects, made, before);

    this.listener?.end(shown);
    this.shown = shown;
    const roots = [
      value,
      ...this.running.map((frame) => frame.scope),
      ...shown.map(({ tensor }) => tensor),
    ];
    freeUnreachable(session, roots, this.firstSerial);

    const [outermost = { statement }] = this.running;
    const recordsGradients =
      session.gradEnabled && tensors.some(({ requiresGrad }) => requiresGrad);
    this.clocks.push(recordsGradients ? graphClock() : 0);
    this.steps.push({
      line: statement.line,
      lastLine: statement.lastLine,
      text: statement.text,
      blockEnd: outermost.statement.blockEnd,
      topLevel: statement.topLevel,
      tag,
      allocated: effects.allocated,
      liveBytes: session.liveBytes,
      made: made.map(({ name }) => name),
      tensors:
        refusal?.kind === "bounds"
          ? [...tensors.filter(({ name }) => name !== refusal.wanted.name), refusal.wanted]
          : tensors,
      storages,
      writes: effects.writes,
      copy: effects.copy,
      notes: [...effects.notes],
      failure: error && {
        type: error.type,
        message: error.message,
        line: error.line,
        caught: true,
      },
      refusal,
      outputLength: this.output.length,
    });
    if (this.steps.length > this.lastStep) throw new Pause();
    session.capMemory();
  }
}

function asPyError(thrown: unknown): PyError {
  if (thrown instanceof PyError) return thrown;
  const message = thrown instanceof Error ? thrown.message : String(thrown);
  if (/call stack|recursion/i.test(message))
    return new Halt("RecursionError", "this value is nested too deeply, or holds itself");
  return new Halt("InternalError", `The playground failed on this line: ${message}`);
}
