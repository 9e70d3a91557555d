// `optim.lr_scheduler`: objects that change the learning rate of each group.

import { type Instance, nativeClass } from "../../../python/classes.ts";
import { Dict } from "../../../python/containers.ts";
import { typeError, valueError } from "../../../python/errors.ts";
import { item } from "../../../python/items.ts";
import { callMethod, setAttribute } from "../../../python/members.ts";
import { call, type Table } from "../../../python/natives.ts";
import { binary } from "../../../python/operators.ts";
import { parseParameters } from "../../../python/parameters.ts";
import { isInstance } from "../../../python/types.ts";
import {
  float,
  int,
  ints,
  listOf,
  sequenceOf,
  Tuple,
  text,
  truth,
  typeName,
  type Value,
} from "../../../python/values.ts";
import { choice, refuseIf, reworded } from "../../common/errors.ts";
import { groupsOf, OPTIMIZER } from "./optimizer.ts";

const groups = (self: Instance) => groupsOf(self.attribute("optimizer"));
const rates = (self: Instance) => groups(self).map((group) => item(group, "lr"));

function setRates(self: Instance, values: Value[]): undefined {
  for (const [at, group] of groups(self).entries()) group.set("lr", values[at]);
  self.fields.set("_last_lr", rates(self));
}

function start(self: Instance, optimizer: Value, lastEpoch: Value = -1n): Value {
  if (!isInstance(optimizer, OPTIMIZER))
    throw typeError(`${typeName(optimizer)} is not an Optimizer`);
  refuseIf(int(lastEpoch) !== -1, "a scheduler that resumes from last_epoch");
  self.fields.set("optimizer", optimizer).delete("last_epoch");
  for (const group of groups(self))
    if (!group.has("initial_lr")) group.set("initial_lr", item(group, "lr"));
  self.fields.set(
    "base_lrs",
    groups(self).map((group) => item(group, "initial_lr")),
  );
  self.fields.set("last_epoch", -1n).set("_step_count", 0n);
  self.fields.set("_is_initial", false).set("_get_lr_called_within_step", false);
  return callMethod(self, "step");
}

const advance = (self: Instance) =>
  self.fields.set("last_epoch", binary("+", self.attribute("last_epoch"), 1n));

export const SCHEDULER = nativeClass("torch.optim.lr_scheduler.LRScheduler", {
  methods: {
    "__init__(optimizer, last_epoch=-1)": start,
    "step()": (self) => {
      advance(self);
      self.fields.set("_step_count", binary("+", self.attribute("_step_count"), 1n));
      return setRates(self, listOf(callMethod(self, "get_lr")));
    },
    "get_last_lr()": (self) => self.attribute("_last_lr"),
    "state_dict()": (self) =>
      new Dict([...self.fields].filter(([name]) => !/^(optimizer|lr_lambda)$/.test(name))),
    "load_state_dict(state_dict)": (self, saved) => {
      for (const [name, value] of (saved as Dict).pairs()) self.fields.set(text(name), value);
      return null;
    },
  },
});

/** A class whose constructor keeps each setting as an attribute, and then runs `begin`. */
function scheduler(
  name: string,
  list: string,
  begin: typeof start,
  methods: Table<Instance>,
  absentArguments = "",
) {
  const names = parseParameters(list).map(({ names }) => names[0]);
  return nativeClass(`torch.optim.lr_scheduler.${name}`, {
    bases: [SCHEDULER],
    absentArguments,
    methods: {
      [`__init__(optimizer, ${list})`]: (self, optimizer, ...values) => {
        for (const [at, key] of names.entries()) self.fields.set(key, values[at]);
        return begin(self, optimizer, self.fields.get("last_epoch"));
      },
      ...methods,
    },
  });
}

interface Moment {
  epoch: number;
  /** The group's rate now, and at the start. */
  rate: number;
  base: number;
  group: number;
  setting(name: string): number;
  self: Instance;
}

const byEpoch = (name: string, list: string, next: (moment: Moment) => number) =>
  scheduler(name, `${list}, last_epoch=-1`, start, {
    "get_lr()": (self) =>
      rates(self).map((rate, group) =>
        next({
          self,
          group,
          epoch: int(self.attribute("last_epoch")),
          rate: float(rate),
          base: float(listOf(self.attribute("base_lrs"))[group]),
          setting: (key) => float(self.attribute(key)),
        }),
      ),
  });

function cosine({ epoch, rate, base, setting }: Moment): number {
  const [period, least] = [setting("T_max"), setting("eta_min")];
  const height = (at: number) => 1 + Math.cos((Math.PI * at) / period);
  if (epoch === 0) return rate;
  if ((epoch - 1 - period) % (2 * period) === 0)
    return rate + ((base - least) * (2 - height(1))) / 2;
  return (height(epoch) / height(epoch - 1)) * (rate - least) + least;
}

function linear({ epoch, rate, setting }: Moment): number {
  const [first, last, steps] = ["start_factor", "end_factor", "total_iters"].map(setting);
  if (epoch === 0) return rate * first;
  return epoch > steps
    ? rate
    : rate * (1 + (last - first) / (steps * first + (epoch - 1) * (last - first)));
}

function startPlateau(self: Instance, optimizer: Value): Value {
  const lowers = choice("mode", text(self.attribute("mode")), ["min", "max"]) === "min";
  self.fields.set("optimizer", optimizer).set("best", lowers ? Infinity : -Infinity);
  for (const name of ["last_epoch", "num_bad_epochs", "cooldown_counter"])
    self.fields.set(name, 0n);
  return setRates(self, rates(self)) ?? null;
}

function stepOnPlateau(self: Instance, metrics: Value): undefined {
  const setting = (name: string) => float(self.attribute(name));
  const [value, best] = [float(metrics), setting("best")];
  const sign = self.attribute("mode") === "min" ? -1 : 1;
  const margin = sign * setting("threshold");
  const bar = self.attribute("threshold_mode") === "rel" ? best * (1 + margin) : best + margin;
  const isBetter = sign * value > sign * bar;
  if (isBetter) self.fields.set("best", value);
  const cooling = setting("cooldown_counter");
  const bad = isBetter || cooling > 0 ? 0 : setting("num_bad_epochs") + 1;
  const lowers = bad > setting("patience");
  advance(self);
  self.fields.set("num_bad_epochs", BigInt(lowers ? 0 : bad));
  self.fields.set(
    "cooldown_counter",
    BigInt(lowers ? setting("cooldown") : Math.max(0, cooling - 1)),
  );
  const lowered = (rate: number) => {
    const next = Math.max(rate * setting("factor"), setting("min_lr"));
    return lowers && rate - next > setting("eps") ? next : rate;
  };
  setRates(self, rates(self).map(float).map(lowered));
}

/** Goes from `first` to `last` along half a cosine, as `share` goes from 0 to 1. */
const eased = (first: number, last: number, share: number) =>
  last + ((first - last) / 2) * (Math.cos(Math.PI * share) + 1);

function restarting({ epoch, base, setting }: Moment): number {
  let [elapsed, period] = [epoch, setting("T_0")];
  if (period < 1 || setting("T_mult") < 1) throw valueError("Expected T_0 and T_mult of 1 or more");
  for (; elapsed >= period; period *= setting("T_mult")) elapsed -= period;
  return eased(base, setting("eta_min"), elapsed / period);
}

function startCycle(self: Instance, optimizer: Value, lastEpoch?: Value): Value {
  const [total, epochs, steps] = ["total_steps", "epochs", "steps_per_epoch"].map((name) =>
    self.attribute(name),
  );
  if (total === null && (epochs === null || steps === null)) {
    throw valueError("You must define either total_steps OR (epochs AND steps_per_epoch)");
  }
  self.fields.set("total_steps", total ?? binary("*", epochs, steps));
  const given = self.attribute("max_lr");
  for (const [at, group] of groupsOf(optimizer).entries()) {
    const most = sequenceOf(given)?.[at] ?? given;
    const first = float(most) / float(self.attribute("div_factor"));
    group.set("initial_lr", first);
    group.set("max_lr", most);
    group.set("min_lr", first / float(self.attribute("final_div_factor")));
  }
  return start(self, optimizer, lastEpoch);
}

/** The rate rises and then falls, while the momentum does the opposite. */
function cycle(self: Instance): Value[] {
  const setting = (name: string) => float(self.attribute(name));
  const [step, total] = [setting("last_epoch"), setting("total_steps")];
  if (step > total) {
    throw valueError(
      `Tried to step ${step} times. The specified number of total steps is ${total}`,
    );
  }
  const peak = setting("pct_start") * total - 1;
  const isCosine =
    choice("anneal_strategy", text(self.attribute("anneal_strategy")), ["cos", "linear"]) === "cos";
  const between = (first: number, last: number, share: number) =>
    isCosine ? eased(first, last, share) : (last - first) * share + first;
  const through = (first: number, top: number, last: number) =>
    step <= peak
      ? between(first, top, step / peak)
      : between(top, last, (step - peak) / (total - 1 - peak));
  return groups(self).map((group) => {
    if (truth(self.attribute("cycle_momentum"))) {
      const momentum = through(
        setting("max_momentum"),
        setting("base_momentum"),
        setting("max_momentum"),
      );
      if (group.has("betas"))
        group.set("betas", new Tuple([momentum, item(item(group, "betas"), 1n)]));
      else group.set("momentum", momentum);
    }
    const [first, top, last] = ["initial_lr", "max_lr", "min_lr"].map((name) =>
      float(item(group, name)),
    );
    return through(first, top, last);
  });
}

/** Has one schedule of a sequence begin, from the first rates. */
function handOver(self: Instance, next: Value): Value {
  setRates(
    self,
    groups(self).map((group) => item(group, "initial_lr")),
  );
  setAttribute(next, "last_epoch", -1n);
  callMethod(next, "step");
  return setRates(self, rates(self)) ?? null;
}

function startSequence(self: Instance, optimizer: Value): Value {
  const schedules = listOf(self.attribute("schedulers"));
  if (listOf(self.attribute("milestones")).length !== schedules.length - 1) {
    throw reworded(valueError("Sequential Schedulers expects one milestone fewer than schedulers"));
  }
  self.fields.set("optimizer", optimizer).set("last_epoch", 0n);
  return handOver(self, schedules[0]);
}

function stepSequence(self: Instance): Value {
  advance(self);
  const [epoch, milestones] = [
    int(self.attribute("last_epoch")),
    ints(self.attribute("milestones")),
  ];
  const active = item(
    self.attribute("schedulers"),
    BigInt(milestones.filter((at) => at <= epoch).length),
  );
  if (milestones.includes(epoch)) return handOver(self, active);
  callMethod(active, "step");
  return setRates(self, rates(self)) ?? null;
}

export const SCHEDULERS = [
  scheduler(
    "SequentialLR",
    "schedulers, milestones",
    startSequence,
    { "step()": stepSequence },
    "last_epoch",
  ),
  scheduler(
    "OneCycleLR",
    "max_lr, total_steps?, epochs?, steps_per_epoch?, pct_start=0.3, anneal_strategy='cos', cycle_momentum=True, base_momentum=0.85, max_momentum=0.95, div_factor=25.0, final_div_factor=1e4, *, last_epoch=-1",
    startCycle,
    { "get_lr()": cycle },
    "three_phase",
  ),
  byEpoch("CosineAnnealingWarmRestarts", "T_0, T_mult=1, eta_min=0.0", restarting),
  byEpoch("ConstantLR", `factor=${1 / 3}, total_iters=5`, ({ epoch, rate, setting }) => {
    if (epoch === 0) return rate * setting("factor");
    return epoch === setting("total_iters") ? rate * (1 / setting("factor")) : rate;
  }),
  byEpoch("PolynomialLR", "total_iters=5, power=1.0", ({ epoch, rate, setting }) => {
    const left = (at: number) => 1 - at / setting("total_iters");
    const isFalling = epoch > 0 && epoch <= setting("total_iters");
    return isFalling ? rate * (left(epoch) / left(epoch - 1)) ** setting("power") : rate;
  }),
  byEpoch("StepLR", "step_size, gamma=0.1", ({ epoch, rate, setting }) =>
    epoch > 0 && epoch % setting("step_size") === 0 ? rate * setting("gamma") : rate,
  ),
  byEpoch("MultiStepLR", "milestones, gamma=0.1", ({ self, epoch, rate, setting }) => {
    const hits = listOf(self.attribute("milestones")).filter(
      (milestone) => int(milestone) === epoch,
    );
    return rate * setting("gamma") ** hits.length;
  }),
  byEpoch("ExponentialLR", "gamma", ({ epoch, rate, setting }) =>
    epoch > 0 ? rate * setting("gamma") : rate,
  ),
  byEpoch("CosineAnnealingLR", "T_max, eta_min=0.0", cosine),
  byEpoch("LinearLR", `start_factor=${1 / 3}, end_factor=1.0, total_iters=5`, linear),
  byEpoch("LambdaLR", "lr_lambda", ({ self, epoch, base, group }) => {
    const given = self.attribute("lr_lambda");
    return base * float(call(sequenceOf(given)?.[group] ?? given, [BigInt(epoch)]));
  }),
  scheduler(
    "ReduceLROnPlateau",
    "mode='min', factor=0.1, patience=10, threshold=1e-4, threshold_mode='rel', cooldown=0, min_lr=0, eps=1e-8",
    startPlateau,
    { "step(metrics)": stepOnPlateau },
  ),
];
