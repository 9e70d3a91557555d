// The module `torch.autograd`.

import { functions, Module } from "../../../python/natives.ts";
import { LibraryModule, plain, Table } from "../../common/table.ts";
import { torch } from "../library.ts";
import { objectOf } from "../tensor.ts";
import { backwardFunctions } from "./backward.ts";
import { derivativeRows, gradcheckRows } from "./derivatives.ts";
import { FUNCTION } from "./function.ts";
import { detached } from "./members.ts";
import { anomalyRows, gradModeRows, modeQuestions } from "./modes.ts";

export { checkpointModule } from "./checkpoint.ts";
export { autogradProperties, autogradRows, autogradSetters } from "./members.ts";

/** The functions that `torch` itself has. */
export const autogradFunctions = [...gradModeRows, ...modeQuestions];

const variable = plain({
  "Variable(data: Tensor, requires_grad: bool=False, volatile: bool=False)": (x, on) =>
    detached(objectOf(x)).handle.requiresGrad_(on),
});

export const autogradModule = new LibraryModule(
  new Table(torch, "torch.autograd", [
    ...backwardFunctions,
    ...gradModeRows,
    ...anomalyRows,
    ...gradcheckRows,
    ...variable,
  ]),
  {
    Function: FUNCTION,
    functional: new LibraryModule(new Table(torch, "torch.autograd.functional", derivativeRows)),
    function: new Module("torch.autograd.function", {
      Function: FUNCTION,
      // Every backward here is differentiable only once.
      ...functions({ "once_differentiable(fn)": (fn) => fn }),
    }),
  },
);
