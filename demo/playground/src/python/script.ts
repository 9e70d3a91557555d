// Runs a whole script, or a console session.
import { PyError } from "./errors.ts";
import { Missing } from "./imports.ts";
import { resetOperations } from "./limits.ts";
import { type Host, Scope } from "./scope.ts";
import { runBlock } from "./statements.ts";
import { parse } from "./syntax/parse.ts";
import { isConsoleSession, tidy } from "./tidy.ts";
import type { Value } from "./values.ts";

export interface ScriptHost extends Host {
  /** Called after each outermost statement, with the error that it ended in, if any. */
  settle(scope: Scope, error: PyError | null): void;
}

/** Gives the error that the script ended in. `preset` holds the names that need no import. */
export function execute(
  source: string,
  host: ScriptHost,
  preset: Record<string, Value>,
): PyError | null {
  resetOperations();
  const builtins = new Scope(host, "builtins");
  for (const [name, value] of Object.entries(preset)) builtins.set(name, value);
  const scope = new Scope(host, "script", builtins);
  const goesOn = isConsoleSession(source);

  let error: PyError | null = null;
  for (const { statements, assigned } of parse(tidy(source))) {
    try {
      runBlock(statements, scope);
      error = null;
    } catch (thrown) {
      if (!(thrown instanceof PyError)) throw thrown;
      error = thrown;
    }
    host.settle(scope, error);
    if (error && (!goesOn || error.type === "Limit" || error.type === "InternalError")) break;
    if (error?.type !== "Unsupported") continue;
    // Python would have given these names a value, so a use of one is no mistake of the script's.
    for (const name of assigned) {
      scope.set(
        name,
        new Missing(
          `This needs ${name} from line ${error.line}, which the playground could not run.`,
        ),
      );
    }
  }
  return error;
}
