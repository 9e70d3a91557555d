// Calling a module, and the hooks around that.

import { Dict, keywordsOf } from "../../../python/containers.ts";
import { runtimeError } from "../../../python/errors.ts";
import { Missing } from "../../../python/imports.ts";
import { item } from "../../../python/items.ts";
import { callMethod } from "../../../python/members.ts";
import { call, Native, type Table } from "../../../python/natives.ts";
import { type Keywords, listOf, Tuple, truth, type Value } from "../../../python/values.ts";
import { refuseIf, reworded } from "../../common/errors.ts";
import { session } from "../../common/session.ts";
import { apply, needsGrad } from "../autograd/function.ts";
import { RemovableHandle } from "../autograd/graph.ts";
import { registerHook } from "../autograd/members.ts";
import { TorchTensor } from "../tensor.ts";
import type { TorchModule } from "./module.ts";

/** Each kind of hook by its method, and the attribute that holds them. */
const KINDS = {
  register_forward_pre_hook: "_forward_pre_hooks",
  register_forward_hook: "_forward_hooks",
  register_full_backward_pre_hook: "_backward_pre_hooks",
  register_full_backward_hook: "_backward_hooks",
  register_backward_hook: "_last_op_hooks",
} as const;

export const HOOK_ATTRIBUTES = Object.values(KINDS);

class Registrations {
  next = 0n;
  /** The hooks that were registered with `with_kwargs=True`. */
  readonly takeKeywords = new Set<Value>();
}

const hooksOf = (module: TorchModule, kind: (typeof HOOK_ATTRIBUTES)[number]) => {
  const hooks = module.fields.get(kind);
  return hooks instanceof Dict ? hooks.pairs().map(([, hook]) => hook) : [];
};

export const hookMethods: Table<TorchModule> = Object.fromEntries(
  Object.entries(KINDS).map(([method, kind]) => [
    `${method}(hook${kind.startsWith("_forward") ? ", *, with_kwargs=False" : ""})`,
    (module: TorchModule, hook: Value, takesKeywords: Value = false) => {
      if (truth(takesKeywords)) session.state(Registrations).takeKeywords.add(hook);
      const hooks = module.get(kind) as Dict;
      const id = session.state(Registrations).next++;
      hooks.set(id, hook);
      return new RemovableHandle(() => hooks.remove(id));
    },
  ]),
);

const asItems = (value: Value) => (value instanceof Tuple ? value.items : [value]);

/** Passes the tensors among `values` on as views, and shows `watch` their gradients. */
function tapped(values: Value[], uses: Value[], watch: (gradients: Value[]) => Value[]): Value[] {
  if (!values.some(needsGrad)) return values;
  const outputs = apply(
    {
      name: "BackwardHookFunctionBackward",
      uses,
      forward(context, args) {
        context.constant = args.filter((arg) => !needsGrad(arg));
        context.materializes = false;
        return new Tuple(args);
      },
      backward: (_, gradients) => new Tuple(watch(gradients)),
    },
    values,
  );
  return listOf(outputs);
}

/** Runs `forward` between two taps, so that the hooks meet the gradients on both sides of it. */
function withBackwardHooks(module: TorchModule, args: Value[], forward: (args: Value[]) => Value) {
  const before = hooksOf(module, "_backward_pre_hooks");
  const after = hooksOf(module, "_backward_hooks");
  if (!session.gradEnabled || before.length + after.length === 0) return forward(args);
  const ofOutputs: Value[] = [];
  const uses = [module, ofOutputs];
  const runAfter = (gradients: Value[]) =>
    after.reduce((ofInputs: Value[], hook) => {
      const result = call(hook, [module, new Tuple(ofInputs), new Tuple([...ofOutputs])]);
      if (result === null) return ofInputs;
      if (listOf(result).length === ofInputs.length) return listOf(result);
      throw reworded(runtimeError("Backward hook returned an invalid number of grad_input"));
    }, gradients);
  const tracksInputs = args.some(needsGrad);
  const result = forward(tapped(args, uses, runAfter));
  const outputs = tapped(asItems(result), uses, (gradients) => {
    const changed = before.reduce(
      (given: Value[], hook) => listOf(call(hook, [module, new Tuple(given)]) ?? given),
      gradients,
    );
    ofOutputs.splice(0, Infinity, ...changed);
    if (!tracksInputs) runAfter(args.map(() => null));
    return changed;
  });
  return result instanceof Tuple ? new Tuple(outputs) : outputs[0];
}

/** The layers that are one op of one tensor in PyTorch too. */
const ONE_OP = /^torch\.nn\.modules\.activation\.(ReLU6?|LeakyReLU|G?ELU|SiLU|Sigmoid|Tanh)$/;

/** On those layers the old kind of hook meets the same gradients as the new kind. */
function withOneOpHooks(module: TorchModule, input: Value, forward: (args: Value[]) => Value) {
  const ofOutput: Value[] = [];
  const watch = (gradients: Value[]) =>
    hooksOf(module, "_last_op_hooks").reduce(
      (given: Value[], hook) =>
        listOf(call(hook, [module, new Tuple(given), new Tuple([...ofOutput])]) ?? given),
      gradients,
    );
  const result = forward(tapped([input], [module, ofOutput], watch));
  const remember = new Native("hook", ([gradient]) => {
    ofOutput[0] = gradient;
    return null;
  });
  if (needsGrad(result)) registerHook(result as TorchTensor, remember, "hooks");
  return result;
}

/** The old kind of hook sits on the module's last op, whose operands only PyTorch's graph knows. */
function hookLastOp(module: TorchModule, result: Value, hook: Value): void {
  refuseIf(!(result instanceof TorchTensor), "register_backward_hook() with several outputs");
  if (!needsGrad(result)) return;
  const ofInputs = new Missing(
    "The playground does not give grad_input to register_backward_hook(). Use register_full_backward_hook().",
  );
  const run = (gradients: Value[]) => {
    const changed = call(hook, [module, ofInputs, new Tuple(gradients)]);
    refuseIf(changed !== null, "a result from the hook of register_backward_hook()");
    return null;
  };
  registerHook(result as TorchTensor, new Native("hook", run, [module, hook]), "hooks");
}

export function callWithHooks(module: TorchModule, given: Value[], keywords: Keywords): Value {
  const { takeKeywords } = session.state(Registrations);
  let [args, options]: [Value[], Value] = [given, new Dict(keywords)];
  const shown = (hook: Value, inputs: Value[]) => [
    module,
    new Tuple(inputs),
    ...(takeKeywords.has(hook) ? [options] : []),
  ];
  for (const hook of hooksOf(module, "_forward_pre_hooks")) {
    const changed = call(hook, shown(hook, args));
    if (changed === null) continue;
    if (takeKeywords.has(hook)) [args, options] = [listOf(item(changed, 0n)), item(changed, 1n)];
    else args = asItems(changed);
  }
  const forward = (inputs: Value[]) =>
    hooksOf(module, "_forward_hooks").reduce(
      (output: Value, hook) => call(hook, [...shown(hook, inputs), output]) ?? output,
      callMethod(module, "forward", inputs, keywordsOf(options)),
    );
  const oldHooks = hooksOf(module, "_last_op_hooks");
  const isOneOp = oldHooks.length > 0 && args.length === 1 && ONE_OP.test(module.type.name);
  if (isOneOp && !truth(module.fields.get("inplace") ?? false))
    return withOneOpHooks(module, args[0], forward);
  const result = withBackwardHooks(module, args, forward);
  for (const hook of oldHooks) hookLastOp(module, result, hook);
  return result;
}
