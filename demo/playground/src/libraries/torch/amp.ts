// `torch.amp`, as on a machine with no GPU: what asks for mixed precision on one is switched off.
import { nativeClass } from "../../python/classes.ts";
import { Dict, keywordsOf } from "../../python/containers.ts";
import { callMethod } from "../../python/members.ts";
import { call, functions, Module, Native } from "../../python/natives.ts";
import { listOf, truth, type Value } from "../../python/values.ts";
import { refuseIf } from "../common/errors.ts";
import { notes } from "../common/notes.ts";
import { session } from "../common/session.ts";
import { Switch } from "./autograd/modes.ts";

function checkOff(what: string, device: Value, enabled: Value): undefined {
  if (!truth(enabled)) return;
  refuseIf(device !== "cuda", `${what} on the CPU`);
  session.note(notes.noMixedPrecision);
}

function autocast(device: Value, enabled: Value): Value {
  checkOff("autocast", device, enabled);
  return new Switch("autocast", {});
}

const SCALING = "init_scale?, growth_factor?, backoff_factor?, growth_interval?, enabled=True";

const SCALER = nativeClass("torch.amp.grad_scaler.GradScaler", {
  methods: {
    [`__init__(device='cuda', ${SCALING})`]: (_, device, ...settings) =>
      checkOff("GradScaler", device, settings.at(-1) ?? null),
    "scale(outputs)": (_, outputs) => outputs,
    "step(optimizer, *args, **kwargs)": (_, optimizer, args, options) =>
      callMethod(optimizer, "step", listOf(args), keywordsOf(options)),
    "unscale_(optimizer)": () => null,
    "update(new_scale?)": () => null,
    "get_scale()": () => 1,
    "is_enabled()": () => false,
    "state_dict()": () => new Dict(),
    "load_state_dict(state_dict)": () => null,
  },
});

/** These keep a Function's two halves at one precision, and here there is only one. */
const decorators = functions({
  "custom_fwd|custom_bwd(fn?, *, device_type?, cast_inputs?)": (fn) =>
    fn ?? new Native("decorate", ([later]) => later),
});

export const ampModule = new Module("torch.amp", {
  ...decorators,
  GradScaler: SCALER,
  ...functions({
    "autocast(device_type, dtype?, enabled=True, cache_enabled?)": (device, _, enabled) =>
      autocast(device, enabled),
  }),
});

export const cudaAmpModule = new Module("torch.cuda.amp", {
  ...decorators,
  GradScaler: new Native("GradScaler", (args, keywords) =>
    call(SCALER, ["cuda", ...args], keywords),
  ),
  ...functions({
    "autocast(enabled=True, dtype?, cache_enabled?)": (enabled) => autocast("cuda", enabled),
  }),
});
