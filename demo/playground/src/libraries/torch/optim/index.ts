// The module `torch.optim`.

import type { PyClass } from "../../../python/classes.ts";
import { Module } from "../../../python/natives.ts";
import { LBFGS } from "./lbfgs.ts";
import { OPTIMIZER } from "./optimizer.ts";
import { OPTIMIZERS } from "./rules.ts";
import { SCHEDULER, SCHEDULERS } from "./schedulers.ts";

const byName = (classes: PyClass[]) =>
  Object.fromEntries(classes.map((type) => [type.shortName, type]));

export const optimModule = new Module("torch.optim", {
  ...byName([OPTIMIZER, ...OPTIMIZERS, LBFGS]),
  optimizer: new Module("torch.optim.optimizer", { Optimizer: OPTIMIZER }),
  lr_scheduler: new Module("torch.optim.lr_scheduler", {
    ...byName([SCHEDULER, ...SCHEDULERS]),
    _LRScheduler: SCHEDULER,
  }),
});
