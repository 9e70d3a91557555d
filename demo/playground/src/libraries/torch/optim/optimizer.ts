// `optim.Optimizer`. Its groups and its state are Python's dicts, which scripts read and change.

import { type Instance, nativeClass } from "../../../python/classes.ts";
import { Dict, PySet } from "../../../python/containers.ts";
import { typeError, valueError } from "../../../python/errors.ts";
import { str } from "../../../python/format.ts";
import { item } from "../../../python/items.ts";
import { attribute, callMethod } from "../../../python/members.ts";
import { collections } from "../../../python/modules/collections.ts";
import { deepCopy } from "../../../python/modules/copy.ts";
import { call } from "../../../python/natives.ts";
import { typeOf } from "../../../python/types.ts";
import { listOf, text, typeName, type Value } from "../../../python/values.ts";
import { reworded } from "../../common/errors.ts";
import { zeroGrad } from "../nn/module.ts";
import { TorchTensor } from "../tensor.ts";

export const groupsOf = (optimizer: Value) =>
  listOf(attribute(optimizer, "param_groups")) as Dict[];
export const parametersIn = (group: Dict) => listOf(item(group, "params")) as TorchTensor[];
const allParameters = (optimizer: Value) => groupsOf(optimizer).flatMap(parametersIn);

const emptyState = () => call(collections.attribute("defaultdict"), [typeOf(new Dict())]) as Dict;

function addGroup(self: Instance, group: Value): undefined {
  if (!(group instanceof Dict))
    throw typeError(`param_group must be a dict, but got ${typeName(group)}`);
  const given = item(group, "params");
  if (given instanceof PySet)
    throw reworded(typeError("optimizer parameters need to be organized in ordered collections"));
  const parameters = given instanceof TorchTensor ? [given] : listOf(given);
  const known = new Set<Value>(allParameters(self));
  for (const each of parameters) {
    if (!(each instanceof TorchTensor)) {
      throw typeError(
        `optimizer can only optimize Tensors, but one of the params is ${typeName(each)}`,
      );
    }
    if (!each.handle.isLeaf && !each.retainsGrad)
      throw valueError("can't optimize a non-leaf Tensor");
    if (known.has(each))
      throw valueError("some parameters appear in more than one parameter group");
  }
  group.set("params", parameters);
  for (const [name, value] of (self.attribute("defaults") as Dict).pairs())
    if (!group.has(name)) group.set(name, value);
  callMethod(self.attribute("param_groups"), "append", [group]);
}

export function initialize(self: Instance, parameters: Value, defaults: Value): undefined {
  if (parameters instanceof TorchTensor) {
    throw typeError(
      `params argument given to the optimizer should be an iterable of Tensors or dicts, but got ${text(parameters.do("type"))}`,
    );
  }
  const given = listOf(parameters);
  if (given.length === 0) throw valueError("optimizer got an empty parameter list");
  self.fields.set("defaults", defaults).set("state", emptyState()).set("param_groups", []);
  for (const group of given[0] instanceof Dict ? given : [new Dict([["params", given]])])
    addGroup(self, group);
}

/** A group's settings, and then `parameters` in the place of its own. */
const withParameters = (group: Dict, parameters: Value[]) =>
  new Dict([...group.pairs().filter(([name]) => name !== "params"), ["params", parameters]]);

/** Each parameter goes by its number. */
function stateDict(self: Instance): Dict {
  const all = allParameters(self);
  const numberOf = (parameter: Value) => BigInt(all.indexOf(parameter as TorchTensor));
  const state = (self.attribute("state") as Dict)
    .pairs()
    .map(([key, value]) => [numberOf(key), value] as const);
  return new Dict([
    ["state", new Dict(state)],
    [
      "param_groups",
      groupsOf(self).map((group) => withParameters(group, parametersIn(group).map(numberOf))),
    ],
  ]);
}

function loadStateDict(self: Instance, saved: Value): undefined {
  const own = groupsOf(self).map(parametersIn);
  const groups = listOf(deepCopy(item(saved, "param_groups"))) as Dict[];
  if (groups.length !== own.length)
    throw valueError("loaded state dict has a different number of parameter groups");
  if (groups.some((group, at) => parametersIn(group).length !== own[at].length)) {
    throw valueError(
      "loaded state dict contains a parameter group that doesn't match the size of optimizer's group",
    );
  }
  const [numbers, parameters] = [groups.flatMap(parametersIn) as Value[], own.flat()];
  const state = emptyState();
  for (const [number, values] of (item(saved, "state") as Dict).pairs()) {
    state.set(parameters[numbers.indexOf(number)], new Dict((values as Dict).pairs()));
  }
  self.fields.set("state", state).set(
    "param_groups",
    groups.map((group, at) => withParameters(group, own[at])),
  );
}

function describe(self: Instance): string {
  const groups = groupsOf(self).map((group, at) => {
    const names = [...group.iterate()]
      .map(text)
      .filter((name) => name !== "params")
      .sort();
    return `\nParameter Group ${at}\n${names.map((name) => `    ${name}: ${str(item(group, name))}\n`).join("")}`;
  });
  return `${self.typeName} (${groups.join("")})`;
}

export const OPTIMIZER = nativeClass("torch.optim.optimizer.Optimizer", {
  methods: {
    "__init__(params, defaults)": initialize,
    "add_param_group(param_group)": addGroup,
    "zero_grad(set_to_none=True)": (self, setsToNone) => zeroGrad(allParameters(self), setsToNone),
    "state_dict()": stateDict,
    "load_state_dict(state_dict)": loadStateDict,
    "__repr__()": describe,
  },
});
