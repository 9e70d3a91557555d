// The switches of autograd, each a call, a `with` block and a decorator.
import { unsupported } from "../../../python/errors.ts";
import { call, Native } from "../../../python/natives.ts";
import { PyObject, truth, typeName, type Value } from "../../../python/values.ts";
import { session } from "../../common/session.ts";
import { plain } from "../../common/table.ts";

export class Modes {
  inference = false;
  /** Whether backward stops at the first NaN. */
  findsNan = false;
  anomaly = false;
  /** A backward that began with gradients off keeps them off in the core, whatever it calls. */
  heldOff = false;
}

type Settings = Partial<Modes> & { grad?: boolean };

/** Changes the modes, and gives the function that changes them back. */
function enter({ grad = session.gradEnabled, ...changes }: Settings): () => void {
  const modes = session.state(Modes);
  if (grad && modes.heldOff) {
    throw unsupported("enable_grad() inside a backward pass that began under no_grad()");
  }
  const before = Object.keys(changes).map((key) => [key, modes[key as keyof Modes]]);
  const gradBefore = session.gradEnabled;
  Object.assign(modes, changes);
  session.gradEnabled = grad && !modes.inference;
  return () => {
    Object.assign(modes, Object.fromEntries(before));
    session.gradEnabled = gradBefore;
  };
}

export function within<Result>(settings: Settings, body: () => Result): Result {
  const leave = enter(settings);
  try {
    return body();
  } finally {
    leave();
  }
}

export const withoutGrad = <Result>(body: () => Result) => within({ grad: false }, body);

export class Switch extends PyObject {
  private readonly exits: (() => void)[] = [];
  /** Undoes the change of a switch that acts as soon as it is made. */
  private early: (() => void) | null = null;

  constructor(
    readonly typeName: string,
    private readonly settings: Settings,
  ) {
    super();
  }

  atOnce(): this {
    this.early = enter(this.settings);
    return this;
  }

  override enter(): Value {
    this.exits.push(this.early ?? enter(this.settings));
    this.early = null;
    return null;
  }

  override exit(): boolean {
    this.exits.pop()?.();
    return false;
  }

  override call([fn = null]: Value[]): Value {
    this.early?.();
    return new Native(
      this.typeName,
      (...given) => {
        const result = within(this.settings, () => call(fn, ...given));
        if (typeName(result) === "generator") throw unsupported(`${this.typeName} on a generator`);
        return result;
      },
      fn,
    );
  }
}

/** A decorator may be written without its brackets. */
const orDecorated = (made: Switch, fn: Value) => (fn === null ? made : made.call([fn]));

export const gradModeRows = plain({
  "no_grad(orig_func=None)": (fn) => orDecorated(new Switch("no_grad", { grad: false }), fn),
  "enable_grad(orig_func=None)": (fn) => orDecorated(new Switch("enable_grad", { grad: true }), fn),
  "set_grad_enabled(mode: bool)": (grad) => new Switch("set_grad_enabled", { grad }).atOnce(),
  "inference_mode(mode=True)": (mode) => {
    const fn = mode instanceof PyObject ? mode : null;
    const inference = truth(mode);
    return orDecorated(new Switch("inference_mode", { inference, grad: !inference }), fn);
  },
});

export const modeQuestions = plain({
  "is_grad_enabled()": () => session.gradEnabled,
  "is_inference_mode_enabled()": () => session.state(Modes).inference,
  "is_anomaly_enabled()": () => session.state(Modes).anomaly,
});

export const anomalyRows = plain({
  "detect_anomaly(check_nan: bool=True)": (findsNan) =>
    new Switch("detect_anomaly", { anomaly: true, findsNan }),
  "set_detect_anomaly(mode: bool, check_nan: bool=True)": (anomaly, findsNan) =>
    new Switch("set_detect_anomaly", { anomaly, findsNan: anomaly && findsNan }).atOnce(),
});
