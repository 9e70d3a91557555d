// `torch.utils.checkpoint`: a function that saves nothing, and runs again during backward.
import { nodeId } from "stridewise/graph";
import { keywordsOf } from "../../../python/containers.ts";
import { runtimeError, valueError } from "../../../python/errors.ts";
import { call, functions, Module, Native } from "../../../python/natives.ts";
import {
  int,
  type Keywords,
  listOf,
  sequenceOf,
  Tuple,
  truth,
  type Value,
} from "../../../python/values.ts";
import { ask } from "../../common/call.ts";
import * as sw from "../../common/core.ts";
import { session } from "../../common/session.ts";
import { torch } from "../library.ts";
import { TorchTensor } from "../tensor.ts";
import { backward } from "./backward.ts";
import { apply, needsGrad } from "./function.ts";
import { graph, thenWaitingWrites } from "./graph.ts";
import { detached, gradientOf } from "./members.ts";
import { within } from "./modes.ts";

const isTensor = (value: Value) => value instanceof TorchTensor;

/** `use_reentrant=False`, which is the core's recompute(). */
function recomputed(fn: Value, args: Value[], keywords: Keywords): Value {
  if (!session.gradEnabled) return call(fn, args, keywords);
  sw.endListing("checkpoint() is sw.recompute(), which takes a JavaScript function.");
  const results: Value[] = [];
  const run = (..._inputs: sw.Tensor[]) => {
    const result = within({ grad: true, heldOff: false }, () => call(fn, args, keywords));
    if (results.length === 0) results.push(result);
  };
  const inputs = args.filter(isTensor).map(({ handle }) => handle);
  thenWaitingWrites(() => ask(torch, () => sw.recompute(run, ...inputs)));
  Object.assign(graph(), { needsSteps: true, recomputes: true });
  for (const { handle } of (sequenceOf(results[0]) ?? results).filter(isTensor)) {
    if (handle.requiresGrad) graph().hold(nodeId(handle), fn, args, [...keywords.values()]);
  }
  return results[0];
}

/** A seed from the generator, with which two runs draw the same numbers. */
const drawSeed = () => ask(torch, () => Number(sw.randint(0, 2 ** 31, []).item()));

/** `use_reentrant=True`: a Function whose backward runs a pass of its own. */
function reentrant(fn: Value, args: Value[]): Value {
  const seed = drawSeed();
  const run = (inputs: Value[]) => {
    const later = drawSeed();
    sw.manualSeed(seed);
    const result = call(fn, inputs);
    sw.manualSeed(later);
    return result;
  };
  return apply(
    {
      name: "CheckpointFunctionBackward",
      uses: [fn, args],
      forward(context) {
        context.toSave = args.filter(isTensor);
        return run(args);
      },
      backward(context, gradients) {
        if (graph().isSelective) {
          throw runtimeError(
            "When use_reentrant=True, torch.utils.checkpoint is incompatible with .grad() or passing an `inputs` parameter to .backward(). To resolve this error, you can either set use_reentrant=False, or call .backward() without passing the `inputs` argument.",
          );
        }
        const saved = context.savedTensors;
        const inputs = args.map((arg) => {
          if (!isTensor(arg) || !saved.includes(arg)) return arg;
          const leaf = detached(arg);
          leaf.handle.requiresGrad_(needsGrad(arg));
          return leaf;
        });
        within({ grad: true }, () => {
          const result = run(inputs);
          const outputs = result instanceof Tuple ? result.items : [result];
          const seeds = gradients.filter((_, at) => needsGrad(outputs[at]));
          if (seeds.length > 0) return backward(outputs.filter(needsGrad), seeds);
          throw runtimeError(
            "none of output has requires_grad=True, this checkpoint() is not necessary",
          );
        });
        return new Tuple(inputs.map((input) => (isTensor(input) ? gradientOf(input) : null)));
      },
    },
    args,
  );
}

function checkpoint(fn: Value, args: Value[], useReentrant: Value, keywords: Keywords): Value {
  if (!truth(useReentrant ?? true)) return recomputed(fn, args, keywords);
  if (keywords.size === 0) return reentrant(fn, args);
  throw valueError(`Unexpected keyword arguments: ${[...keywords.keys()].join(",")}`);
}

export const checkpointModule = new Module(
  "torch.utils.checkpoint",
  functions({
    "checkpoint(function, *args, use_reentrant?, preserve_rng_state=True, **kwargs)": (
      fn,
      args,
      useReentrant,
      _,
      options,
    ) => checkpoint(fn, listOf(args), useReentrant, keywordsOf(options)),
    "checkpoint_sequential(functions, segments, input, use_reentrant?)": (
      layers,
      segments,
      input,
      useReentrant,
    ) => {
      const all = listOf(layers);
      const size = Math.floor(all.length / int(segments));
      const chain = (some: Value[]) =>
        new Native("forward", ([x]) => some.reduce((y: Value, layer) => call(layer, [y]), x), some);
      let x = input;
      for (let at = 0; at < int(segments) - 1; at++) {
        x = checkpoint(chain(all.slice(at * size, (at + 1) * size)), [x], useReentrant, new Map());
      }
      return call(chain(all.slice((int(segments) - 1) * size)), [x]);
    },
  }),
);
