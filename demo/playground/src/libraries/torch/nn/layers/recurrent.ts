// RNN, GRU and LSTM, and their cells.

import { runtimeError, valueError } from "../../../../python/errors.ts";
import { float, int, listOf, text, truth, type Value } from "../../../../python/values.ts";
import { handleOf, own, perform, spend, tuple } from "../../../common/call.ts";
import * as sw from "../../../common/core.ts";
import { choice, refuseIf, reworded } from "../../../common/errors.ts";
import { range, sameInts, shapeText } from "../../../formulas/layout.ts";
import { alsoSave } from "../../autograd/graph.ts";
import { torch } from "../../library.ts";
import { TorchTensor, torchTensorOf } from "../../tensor.ts";
import { dropped } from "../functional/activations.ts";
import { linear } from "../functional/linear.ts";
import { askedFor } from "../functional/non-tensors.ts";
import { listText, recordedAs } from "../functional/shared.ts";
import type { TorchModule } from "../module.ts";
import { indexTensor, isPacked, pack, unpack } from "../sequences.ts";
import { type Arguments, addParameters, fillByFan, layer, PLACE } from "./define.ts";

type Tensor = sw.Tensor;

interface Cell {
  gates: number;
  /** How many tensors its state has. */
  states: number;
  /** The next state, from the gates' shares of the input and of the hidden state. */
  next(fromInput: Tensor[], fromHidden: Tensor[], state: Tensor[], self: TorchModule): Tensor[];
}

const CELLS: Record<string, Cell> = {
  RNN: {
    gates: 1,
    states: 1,
    next([x], [h], _, self) {
      return [x.add(h)[choice("nonlinearity", text(self.get("nonlinearity")), ["tanh", "relu"])]()];
    },
  },
  GRU: {
    gates: 3,
    states: 1,
    next(x, h, [hidden]) {
      const [reset, update] = [0, 1].map((at) => x[at].add(h[at]).sigmoid());
      const candidate = x[2].add(reset.mul(h[2])).tanh();
      return [hidden.sub(candidate).mul(update).add(candidate)];
    },
  },
  LSTM: {
    gates: 4,
    states: 2,
    next(x, h, [, memory]) {
      const [input, forget, candidate, output] = x.map((part, at) => part.add(h[at]));
      const next = forget.sigmoid().mul(memory).add(input.sigmoid().mul(candidate.tanh()));
      return [output.sigmoid().mul(next.tanh()), next];
    },
  },
};

/** Adds the parameters of one cell. `suffix` ends their names, as in `weight_ih_l0`. */
function addCell(
  self: TorchModule,
  args: Arguments,
  { gates }: Cell,
  inputs: number,
  suffix: string,
): void {
  const rows = BigInt(gates * int(args.hidden_size));
  const bias = truth(args.bias) && [rows];
  addParameters(self, args, {
    [`weight_ih${suffix}`]: [rows, BigInt(inputs)],
    [`weight_hh${suffix}`]: [rows, args.hidden_size],
  });
  if (bias || !suffix)
    addParameters(self, args, { [`bias_ih${suffix}`]: bias, [`bias_hh${suffix}`]: bias });
}

function reset(self: TorchModule): void {
  const names = self.entries("_parameters").map(([name]) => name);
  fillByFan(self, names.join(" "), int(self.get("hidden_size")));
}

/** One step of the cell whose parameters end in `suffix`. */
function stepper(self: TorchModule, cell: Cell, suffix: string) {
  const [fromInput, fromHidden] = ["ih", "hh"].map((side) => {
    const weight = handleOf(torchTensorOf(self.get(`weight_${side}${suffix}`)));
    const bias = truth(self.get("bias"))
      ? handleOf(torchTensorOf(self.get(`bias_${side}${suffix}`)))
      : null;
    return (x: Tensor) => linear(x, weight, bias).chunk(cell.gates, -1);
  });
  return (x: Tensor, state: Tensor[]) =>
    sw.scope(() => {
      spend(STEP_COST);
      return cell.next(fromInput(x), fromHidden(state[0]), state, self);
    });
}

/** What a step takes however small its tensors are, in elements of work. */
const STEP_COST = 20_000;

/** The state that the script gave, or zeros. */
function stateFrom(given: Value, { states }: Cell, shape: number[], like: Tensor): Tensor[] {
  if (given === null)
    return range(states).map(() => sw.zeros(shape, { dtype: like.dtype, device: like.device }));
  refuseIf(states > 1 && given instanceof TorchTensor, "one tensor as the state of an LSTM");
  return (states > 1 ? listOf(given) : [given]).map((part, at) => {
    const state = handleOf(askedFor("dim", part));
    if (sameInts(state.shape, shape)) return state;
    const which = states > 1 ? `hidden[${at}]` : "hidden";
    throw reworded(
      runtimeError(`Expected ${which} size ${shapeText(shape)}, got ${listText(state.shape)}`),
    );
  });
}

function checkInput(self: TorchModule, x: Tensor, ranks: number[]): void {
  if (!ranks.includes(x.ndim)) {
    throw reworded(
      valueError(
        `${self.typeName}: Expected input to be ${ranks.join("D or ")}D, got ${x.ndim}D instead`,
      ),
    );
  }
  const wanted = int(self.get("input_size"));
  if (x.shape.at(-1) === wanted) return;
  throw reworded(
    runtimeError(
      `input.size(-1) must be equal to input_size. Expected ${wanted}, got ${x.shape.at(-1)}`,
    ),
  );
}

const directionsOf = (self: TorchModule) =>
  truth(self.get("bidirectional")) ? ["", "_reverse"] : [""];

function named(handle: Tensor, node: string): TorchTensor {
  return Object.assign(own(handle) as TorchTensor, { madeBy: node });
}

function runSequence(self: TorchModule, cell: Cell, input: Value, given: Value): Value {
  const { padded, packing } = isPacked(input) ? unpack(input) : { padded: null, packing: null };
  const source = padded ?? handleOf(askedFor("dim", input));
  checkInput(self, source, [2, 3]);
  const weight = torchTensorOf(self.get("weight_ih_l0")).handle;
  if (source.dtype !== weight.dtype) {
    throw reworded(
      valueError(
        `RNN input dtype (torch.${source.dtype}) does not match weight dtype (torch.${weight.dtype})`,
      ),
    );
  }
  const swaps = !packing && source.ndim === 3 && truth(self.get("batch_first"));
  const [layers, directions] = [int(self.get("num_layers")), directionsOf(self)];
  let x = swaps ? source.transpose(0, 1).contiguous() : source;
  const shape = [layers * directions.length, ...x.shape.slice(1, -1), int(self.get("hidden_size"))];
  const first = stateFrom(given, cell, shape, source);
  const lengths = packing && indexTensor(packing.lengths).unsqueeze(1);
  const lasts: Tensor[][] = [];
  for (const level of range(layers)) {
    const steps = (
      level > 0 && truth(self.get("training")) ? dropped(x, float(self.get("dropout"))) : x
    ).unbind();
    const outputs = directions.map((direction) => {
      const step = stepper(self, cell, `_l${level}${direction}`);
      const inOrder = <Item>(items: Item[]) => (direction ? items.toReversed() : items);
      let state = first.map((part) => part.select(0, lasts.length));
      const hiddens = inOrder([...steps.entries()]).map(([time, each]) => {
        // A sequence keeps its state at the steps beyond its end.
        state = step(each, state).map((next, at) =>
          lengths ? sw.where(lengths.gt(time), next, state[at]) : next,
        );
        return state[0];
      });
      lasts.push(state);
      return sw.stack(inOrder(hiddens));
    });
    x = sw.cat(outputs, -1);
  }
  const squeezed = source.ndim === 2 && "SqueezeBackward1";
  const stacked = packing?.order ? "IndexSelectBackward0" : "StackBackward0";
  const state = first.map((_, at) =>
    named(sw.stack(lasts.map((last) => last[at])), squeezed || stacked),
  );
  const last = cell.states > 1 ? tuple(state) : state[0];
  if (packing) return tuple([pack(recordedAs("Cat", x), packing), last]);
  // PyTorch has one kernel for a layer of a float32 LSTM, which saves more than its steps would.
  const isFused = cell.states > 1 && x.dtype === "float32";
  const made = isFused ? "MkldnnRnnLayerBackward0" : "StackBackward0";
  const output = swaps
    ? named(x.transpose(0, 1), `TransposeBackward${isFused ? 0 : 1}`)
    : named(x, squeezed || (directions.length > 1 ? "CatBackward0" : made));
  if (isFused) {
    const biases = self.tensors("_parameters").filter(([name]) => name.startsWith("bias"));
    const saved = [...biases.map(([, bias]) => bias), ...(directions.length > 1 ? [] : [output])];
    for (const result of [x, ...state.map(({ handle }) => handle)])
      for (const tensor of saved) alsoSave(result, "LSTM", tensor);
  }
  return tuple([output, last]);
}

function runCell(self: TorchModule, cell: Cell, input: Value, given: Value): Value {
  const x = handleOf(askedFor("dim", input));
  checkInput(self, x, [1, 2]);
  const shape = [...x.shape.slice(0, -1), int(self.get("hidden_size"))];
  const [hidden, memory] = stepper(self, cell, "")(x, stateFrom(given, cell, shape, x));
  if (memory) return tuple([named(hidden, "MulBackward0"), named(memory, "AddBackward0")]);
  const isRelu = cell.gates === 1 && self.get("nonlinearity") === "relu";
  return named(hidden, `${cell.gates > 1 ? "Add" : isRelu ? "Relu" : "Tanh"}Backward0`);
}

export const recurrentLayers = Object.entries(CELLS).flatMap(([name, cell]) => {
  const nonlinearity = name === "RNN" ? "nonlinearity='tanh', " : "";
  const settingsOf = ({ device, dtype, ...settings }: Arguments) => settings;
  return [
    layer(
      `rnn.${name}(input_size, hidden_size, num_layers=1, ${nonlinearity}bias=True, batch_first=False, dropout=0.0, bidirectional=False, *, ${PLACE})`,
      {
        build(self, args) {
          self.assign({ ...settingsOf(args), dropout: float(args.dropout) });
          const directions = directionsOf(self);
          for (const level of range(int(args.num_layers))) {
            const inputs =
              level === 0 ? int(args.input_size) : directions.length * int(args.hidden_size);
            for (const direction of directions)
              addCell(self, args, cell, inputs, `_l${level}${direction}`);
          }
        },
        reset,
        fixed: { proj_size: 0n },
        absentArguments: "proj_size",
        absent:
          "mode all_weights _all_weights _flat_weights _flat_weights_names check_forward_args check_hidden_size check_input get_expected_cell_size get_expected_hidden_size permute_hidden",
        shows: ":input_size :hidden_size num_layers? bias? batch_first? dropout? bidirectional?",
        methods: {
          "flatten_parameters()": () => null,
          "forward(input, hx?)": (self, input, state) =>
            perform(torch, name, "plain", () => runSequence(self, cell, input, state)),
        },
      },
    ),
    layer(`rnn.${name}Cell(input_size, hidden_size, bias=True, ${nonlinearity}${PLACE})`, {
      build(self, args) {
        self.assign(settingsOf(args));
        addCell(self, args, cell, int(args.input_size), "");
      },
      reset,
      shows: `:input_size :hidden_size bias?${nonlinearity && " nonlinearity?"}`,
      methods: {
        "forward(input, hx?)": (self, input, state) =>
          perform(torch, name, "plain", () => runCell(self, cell, input, state)),
      },
    }),
  ];
});
