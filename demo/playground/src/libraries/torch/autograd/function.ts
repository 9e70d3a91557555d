// `torch.autograd.Function`: an op whose forward and backward are the script's own.
import { Instance, nativeClass, type PyClass } from "../../../python/classes.ts";
import { StaticMethod } from "../../../python/descriptors.ts";
import { PyError, runtimeError, typeError } from "../../../python/errors.ts";
import { call, Native } from "../../../python/natives.ts";
import { listOf, Tuple, truth, typeName, type Value } from "../../../python/values.ts";
import { ask } from "../../common/call.ts";
import * as sw from "../../common/core.ts";
import { isInexact } from "../../common/dtypes.ts";
import { refuseIf, reworded } from "../../common/errors.ts";
import { session } from "../../common/session.ts";
import { sumToSize } from "../copies.ts";
import { SECOND_BACKWARD } from "../errors.ts";
import { torch } from "../library.ts";
import { objectOf, TorchTensor } from "../tensor.ts";
import { graftRule, graph, type Rule, Saved } from "./graph.ts";
import { withoutGrad } from "./modes.ts";

const isTensor = (value: Value) => value instanceof TorchTensor;
export const needsGrad = (value: Value) => isTensor(value) && value.handle.requiresGrad;

/** The `ctx` of one call. */
export class Context extends Instance {
  toSave: Value[] = [];
  /** Null once a backward pass has freed them. */
  saved: (Saved | null)[] | null = [];
  dirty: Value[] = [];
  constant: Value[] = [];
  materializes = true;
  name = "";

  get savedTensors(): Value[] {
    if (!this.saved) throw runtimeError(SECOND_BACKWARD);
    for (const each of this.saved) each?.check(this.name);
    return this.saved.map((each) => each?.tensor ?? null);
  }

  override children() {
    return [...super.children(), this.toSave, this.dirty, this.constant];
  }
}

const CONTEXT = nativeClass<Context>("torch.autograd.function.FunctionCtx", {
  methods: {
    "save_for_backward(*tensors)": (context, tensors) => {
      context.toSave = listOf(tensors);
      return null;
    },
    "mark_dirty(*args)": (context, tensors) => void context.dirty.push(...listOf(tensors)),
    "mark_non_differentiable(*args)": (context, tensors) =>
      void context.constant.push(...listOf(tensors)),
    "set_materialize_grads(value)": (context, on) => {
      context.materializes = truth(on);
      return null;
    },
  },
  properties: {
    saved_tensors: (context) => new Tuple(context.savedTensors),
    saved_variables: (context) => new Tuple(context.savedTensors),
  },
});

export interface Definition {
  /** Of its `grad_fn`. */
  name: string;
  forward(context: Context, args: Value[]): Value;
  /** Gives a gradient or None for each argument. */
  backward(context: Context, gradients: Value[]): Value;
  /** The script's values that those two use. */
  uses: Value[];
}

type Frame = Pick<sw.Tensor, "shape" | "dtype" | "device">;

const frameOf = (value: Value): Frame | null => {
  if (!isTensor(value)) return null;
  const { shape, dtype, device } = value.handle;
  return { shape, dtype, device };
};

function fitted(name: string, gradient: Value, input: Frame | null, at: number): sw.Tensor | null {
  if (gradient === null) return null;
  if (!input) {
    throw runtimeError(
      `function ${name} returned a gradient different than None at position ${at + 1}, but the corresponding forward input was not a Variable`,
    );
  }
  if (!isTensor(gradient)) throw typeError(`expected Variable or None (got ${typeName(gradient)})`);
  const { shape } = gradient.handle;
  const broadcasts = input.shape.every(
    (size, dim) => size === 1 || size === shape.at(dim - input.shape.length),
  );
  if (broadcasts && shape.length >= input.shape.length) {
    return sw.noGrad(() => sumToSize(gradient.handle, input.shape));
  }
  throw runtimeError(
    `Function ${name} returned an invalid gradient at index ${at} - got [${shape.join(", ")}] but expected shape compatible with [${input.shape.join(", ")}]`,
  );
}

function ruleFor(definition: Definition, context: Context, args: Value[], results: Value[]): Rule {
  const { name } = definition;
  const [inputs, outputs] = [args.map(frameOf), results.map(frameOf)];
  const tracked = args.map(needsGrad);
  return {
    name,
    run(inbox) {
      const gradients = outputs.map((frame, at) => {
        const zeros = () =>
          frame && sw.zeros(frame.shape, { dtype: frame.dtype, device: frame.device });
        const gradient = inbox[at] ?? (context.materializes ? zeros() : null);
        return gradient && objectOf(gradient);
      });
      const result = definition.backward(context, gradients);
      const given = result instanceof Tuple ? result.items : [result];
      if (given.length < inputs.length || given.slice(inputs.length).some((x) => x !== null)) {
        throw runtimeError(
          `function ${name} returned an incorrect number of gradients (expected ${inputs.length}, got ${given.length})`,
        );
      }
      return inputs
        .map((input, at) => (input && !tracked[at] ? null : fitted(name, given[at], input, at)))
        .filter((_, at) => inputs[at]);
    },
    free() {
      if (context.saved?.length === 0) return;
      context.saved = null;
      context.toSave = [];
    },
  };
}

function checkDirty({ handle, base }: TorchTensor): void {
  refuseIf(base, "mark_dirty() on a view");
  if (!handle.isLeaf || !handle.requiresGrad) return;
  throw runtimeError("a leaf Variable that requires grad has been used in an in-place operation.");
}

function save(context: Context): void {
  context.saved = context.toSave.map((value, at) => {
    if (value === null || isTensor(value)) return value && new Saved(value);
    throw typeError(
      `save_for_backward can only save variables, but argument ${at} is of type ${typeName(value)}`,
    );
  });
}

export function apply(definition: Definition, args: Value[]): Value {
  const context = Object.assign(new Context(CONTEXT), { name: definition.name });
  context.fields.set("needs_input_grad", new Tuple(args.map(needsGrad)));
  const records = session.gradEnabled && args.some(needsGrad);
  const firstSerial = session.tensorsMade;
  const result = withoutGrad(() => definition.forward(context, args));
  const results = result instanceof Tuple ? result.items : [result];

  const outputs = ask(torch, () => {
    const handles = args.filter(isTensor).map(({ handle }) => handle);
    const node = records && graftRule(ruleFor(definition, context, args, results), handles);
    if (node) graph().hold(node.id, context, ...definition.uses);
    return results.map((value, at) => {
      if (!isTensor(value)) return value;
      const isDirty = context.dirty.includes(value);
      if (isDirty && node) checkDirty(value);
      if (isDirty) value.counter.version++;
      const isOwn = isDirty || (value.serial >= firstSerial && !value.handle.requiresGrad);
      const output = isOwn ? value : objectOf(value.handle.detach());
      if (!isOwn) output.becomeViewOf(value);
      output.standsIn = value.standsIn;
      if (!node || !isInexact(value.handle.dtype) || context.constant.includes(value))
        return output;
      output.handle.inplaceAssign(node.output(value.handle, at));
      // PyTorch refuses a write to a view that a Function made.
      return Object.assign(output, { madeBy: definition.name, isPiece: output.base !== null });
    });
  });
  if (records) save(context);
  return result instanceof Tuple ? new Tuple(outputs) : outputs[0];
}

function definitionOf(type: PyClass): Definition {
  const setsUpLater = type.lookup("setup_context") !== undefined;
  return {
    name: `${type.shortName}Backward`,
    forward(context, args) {
      if (!setsUpLater) return call(type.attribute("forward"), [context, ...args]);
      const result = call(type.attribute("forward"), args);
      call(type.attribute("setup_context"), [context, new Tuple(args), result]);
      return result;
    },
    backward: (context, gradients) => call(type.attribute("backward"), [context, ...gradients]),
    uses: [type],
  };
}

const unwritten = (name: string) =>
  new StaticMethod(
    new Native(name, () => {
      const text = `You must implement the ${name} function for custom autograd.Function.`;
      throw reworded(new PyError("NotImplementedError", text));
    }),
  );

export const FUNCTION = nativeClass("torch.autograd.function.Function", {
  methods: {
    "__call__(*args, **options)": () => {
      throw reworded(
        runtimeError(
          "Legacy autograd function with non-static forward method is deprecated. Please use new-style autograd function with static forward method.",
        ),
      );
    },
  },
  classMethods: { "apply(*args)": (type, args) => apply(definitionOf(type), listOf(args)) },
  members: { forward: unwritten("forward"), backward: unwritten("backward") },
});
