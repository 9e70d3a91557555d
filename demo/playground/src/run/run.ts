import * as stridewise from "stridewise";
import { libraries, openSession } from "../libraries/index.ts";
import { builtins } from "../python/builtins.ts";
import type { Environment } from "../python/environment.ts";
import { attribute } from "../python/members.ts";
import { standardModules } from "../python/modules/index.ts";
import { execute } from "../python/script.ts";
import { isConsoleSession } from "../python/tidy.ts";
import type { Value } from "../python/values.ts";
import type { Run } from "./model.ts";
import { type Listener, Recorder } from "./recorder.ts";

/** The bytes of each file that a script can read, by name. */
export type Files = ReadonlyMap<string, Uint8Array>;

const USUAL_IMPORTS = {
  torch: ["torch"],
  nn: ["torch", "nn"],
  F: ["torch", "nn", "functional"],
  optim: ["torch", "optim"],
  Variable: ["torch", "autograd", "Variable"],
  np: ["numpy"],
  numpy: ["numpy"],
  einops: ["einops"],
  rearrange: ["einops", "rearrange"],
  plt: ["matplotlib", "pyplot"],
  sw: ["stridewise"],
  math: ["math"],
};

export interface RunOptions {
  files?: Files;
  listener?: Listener;
}

/** Runs a script within the limits, and frees all that it made. */
export function runScript(source: string, options: RunOptions = {}): Run {
  const { listener } = options;
  const files = new Map(options.files);
  const session = openSession(files);
  const environment: Environment = {
    print: (values, text) => recorder.print(values, text),
    note: (text) => session.note(text),
    files,
  };
  const modules: Record<string, Value> = { ...standardModules(environment), ...libraries };
  const console = isConsoleSession(source) ? { usesLastValue: /\b_\b/.test(source) } : null;
  const recorder = new Recorder(session, new Map(Object.entries(modules)), console, listener);

  // Pasted fragments rarely bring their imports.
  const preset = builtins(environment);
  for (const [name, [root, ...path]] of Object.entries(USUAL_IMPORTS)) {
    if (root in modules) preset[name] = path.reduce(attribute, modules[root]);
  }

  try {
    const failure = stridewise.scope(() => recorder.failureOf(execute(source, recorder, preset)));
    const { steps, output } = recorder;
    const written = new Map(
      [...files].filter(([name, bytes]) => bytes !== options.files?.get(name)),
    );
    return { steps, output, written, failure };
  } finally {
    stridewise.setMemoryLimit(Infinity);
    recorder.finish();
    session.close();
  }
}
