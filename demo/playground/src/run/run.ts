import * as stridewise from "stridewise";
import { builtins } from "../python/builtins.ts";
import { PyError } from "../python/errors.ts";
import { resetOperations } from "../python/limits.ts";
import { attribute } from "../python/members.ts";
import { standardModules } from "../python/modules/index.ts";
import { Scope } from "../python/scope.ts";
import { runBlock } from "../python/statements.ts";
import { parse } from "../python/syntax/parse.ts";
import { tidy } from "../python/tidy.ts";
import type { Value } from "../python/values.ts";
import { stridewiseModule } from "../tensors/extras.ts";
import { numpyModule } from "../tensors/numpy.ts";
import { numpyLibrary } from "../tensors/numpy-array.ts";
import { type Core, Session } from "../tensors/session.ts";
import { torchModule } from "../tensors/torch.ts";
import { torchLibrary } from "../tensors/torch-tensor.ts";
import type { Run } from "./model.ts";
import { type Listener, Pause, Recorder } from "./recorder.ts";

export type Files = ReadonlyMap<string, stridewise.Tensor>;

export interface RunOptions {
  /** Stop after this step. Runs are repeatable, so that is how an earlier step's values are read. */
  lastStep?: number;
  /** What `np.load` finds. */
  files?: Files;
  core?: Core;
  listener?: Listener;
}

/** Runs a script within the limits, and frees all that it made. It never throws. */
export function runScript(source: string, options: RunOptions = {}): Run {
  const { lastStep = Infinity, files = new Map(), core = stridewise, listener } = options;
  const libraries = { torch: torchLibrary, numpy: numpyLibrary };
  const session = new Session(core, libraries, (name) => load(files, name));
  const [torch, np, sw] = [torchModule, numpyModule, stridewiseModule].map((make) => make(session));
  const environment = {
    print: (values: Value[], text: string) => recorder.print(values, text),
    note: (text: string) => session.note(text),
    files: new Map<string, Uint8Array>(),
  };
  const standard = standardModules(environment);
  const modules = new Map<string, Value>(
    Object.entries({ ...standard, torch, numpy: np, stridewise: sw }),
  );
  const recorder: Recorder = new Recorder(session, modules, lastStep, listener);

  // Pasted fragments rarely bring their imports.
  const nn = attribute(torch, "nn");
  const preset = new Scope(recorder, "builtins");
  const names = {
    ...builtins(environment),
    torch,
    np,
    sw,
    math: standard.math,
    nn,
    optim: attribute(torch, "optim"),
    F: attribute(nn, "functional"),
  };
  for (const [name, value] of Object.entries(names)) preset.set(name, value);

  resetOperations();
  session.capMemory();
  stridewise.manualSeed(0);

  try {
    let failed = false;
    try {
      stridewise.scope(() => execute(tidy(source), new Scope(recorder, "script", preset)));
    } catch (error) {
      if (!(error instanceof PyError || error instanceof Pause)) throw error;
      failed = error instanceof PyError;
    }
    const { steps, output } = recorder;
    const failure = (failed && steps.findLast((step) => step.failure)?.failure) || null;
    if (failure) failure.caught = false;
    stridewise.setMemoryLimit(Infinity);
    return { steps, output, failure, contents: recorder.contents() };
  } finally {
    stridewise.setMemoryLimit(Infinity);
    for (const { handle } of session.live) handle.dispose();
    for (const disposable of session.disposables) disposable.dispose();
  }
}

function execute(source: string, scope: Scope): void {
  for (const { statements } of parse(source)) runBlock(statements, scope);
}

function load(files: Files, name: string): stridewise.Tensor {
  const tensor = files.get(name);
  if (tensor) return tensor.clone();
  throw new PyError(
    "FileNotFoundError",
    `'${name}' is not here. Drop it on the picture lab first.`,
  );
}
