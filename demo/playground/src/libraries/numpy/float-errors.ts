// `errstate` and its kin: what happens at a division by zero, an overflow or an invalid value.
// The playground gives no warnings, so only a request for an exception changes a result.
import { Dict } from "../../python/containers.ts";
import { PyError } from "../../python/errors.ts";
import { Manager } from "../../python/modules/contextlib.ts";
import { current } from "../common/call.ts";
import { asTensor, type Operand } from "../common/convert.ts";
import type { Tensor } from "../common/core.ts";
import { isInexact } from "../common/dtypes.ts";
import { choice, reworded } from "../common/errors.ts";
import { notes } from "../common/notes.ts";
import { session } from "../common/session.ts";
import { type Row, row } from "../common/table.ts";

const KINDS = ["divide", "over", "under", "invalid"] as const;
type Actions = Record<(typeof KINDS)[number], string>;

class State {
  actions: Actions = { divide: "warn", over: "warn", under: "ignore", invalid: "warn" };
}

export const raisesFloatErrors = () =>
  Object.values(session.state(State).actions).includes("raise");

/** Sets the actions that are given, and gives all the earlier ones. */
function change(all: string | null, ...each: (string | null)[]): Actions {
  const state = session.state(State);
  const before = state.actions;
  const after = { ...before };
  for (const [at, kind] of KINDS.entries()) {
    const action = each[at] ?? all ?? before[kind];
    after[kind] = choice(kind, action, ["ignore", "warn", "raise"], ["call", "print", "log"]);
  }
  state.actions = after;
  if (raisesFloatErrors()) session.note(notes.floatErrors);
  return before;
}

function errstate(...given: Parameters<typeof change>): Manager {
  const state = session.state(State);
  let before = state.actions;
  const enter = () => {
    before = change(...given);
    return null;
  };
  return new Manager(enter, () => {
    state.actions = before;
    return false;
  });
}

/** The ufuncs that are infinite at a finite argument. Any other infinity is an overflow. */
const HAS_POLE = /divide|reciprocal|^log(2|10|1p)?$|arctanh/;
const DIVIDES = /^(floor_divide|remainder|fmod)$/;

/** Throws if the running ufunc made `result` of `operands` by a fault that is set to raise. */
export function checkFloatErrors(operands: Operand[], result: Tensor): void {
  const { actions } = session.state(State);
  if (!raisesFloatErrors() || result.device === "meta") return;
  const { name } = current;
  const inputs = operands.map((operand) => asTensor(operand, result.dtype));
  const raiseAt = (kind: keyof Actions, what: string, places: Tensor) => {
    if (actions[kind] !== "raise" || !places.any().item()) return;
    const where = result.ndim === 0 && inputs.length === 2 ? `scalar ${name}` : name;
    throw reworded(new PyError("FloatingPointError", `${what} encountered in ${where}`));
  };
  if (!isInexact(result.dtype)) {
    if (DIVIDES.test(name)) raiseAt("divide", "divide by zero", inputs[1].eq(0));
    return;
  }
  const infinite = inputs.reduce((found, x) => found.logicalAnd(x.isfinite()), result.isinf());
  const atZero = inputs[inputs.length - 1].eq(0).logicalOr(inputs[0].eq(0));
  const atPole = name === "divide" || !HAS_POLE.test(name) ? infinite.logicalAnd(atZero) : infinite;
  raiseAt("divide", "divide by zero", atPole);
  raiseAt("over", "overflow", infinite.logicalXor(atPole));
  const undefinedAt = inputs.reduce((found, x) => found.logicalAnd(x.eq(x)), result.isnan());
  raiseAt("invalid", "invalid value", undefinedAt);
}

const ACTIONS =
  "all: str=None, divide: str=None, over: str=None, under: str=None, invalid: str=None";

const asDict = (actions: Actions) => new Dict(Object.entries(actions));

export const floatErrorRows: Row[] = [
  row("plain", `errstate(*, ${ACTIONS})`, errstate),
  row("plain", `seterr(${ACTIONS})`, (...given) => asDict(change(...given))),
  row("plain", "geterr()", () => asDict(session.state(State).actions)),
];
