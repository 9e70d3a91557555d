// `torch.cuda` and `torch.backends` as they are on a machine with no GPU.

import { functions, Module } from "../../python/natives.ts";
import { PyObject, type Value } from "../../python/values.ts";
import { notes } from "../common/notes.ts";
import { session } from "../common/session.ts";
import { cudaAmpModule } from "./amp.ts";

const noGpu = functions({
  "is_available()": () => false,
  "device_count()": () => 0n,
  "manual_seed|manual_seed_all(seed)": () => null,
  "empty_cache()": () => null,
});

class ChangedFlags extends Map<string, Value> {}

/** Flags that only GPU kernels read. A script may set them, which lasts for its run. */
class Flags extends PyObject {
  constructor(
    readonly typeName: string,
    private readonly defaults: Record<string, Value>,
  ) {
    super();
  }
  override attribute(name: string): Value | undefined {
    const changed = session.state(ChangedFlags).get(`${this.typeName}.${name}`);
    return changed ?? (Object.hasOwn(this.defaults, name) ? this.defaults[name] : undefined);
  }
  override setAttribute(name: string, value: Value): void {
    session.state(ChangedFlags).set(`${this.typeName}.${name}`, value);
  }
}

/** The modules of `torch` that ask after other devices. */
export const deviceModules = {
  accelerator: new Module(
    "torch.accelerator",
    functions({
      "is_available()": () => false,
      "device_count()": () => 0n,
      "current_accelerator(check_available=False)": () => null,
    }),
  ),
  cuda: new Module("torch.cuda", { ...noGpu, amp: cudaAmpModule }),
  mps: new Module("torch.mps", noGpu),
  xpu: new Module("torch.xpu", noGpu),
  version: new Module("torch.version", { cuda: null }),
};

export const backendsModule = new Module("torch.backends", {
  mps: new Module("torch.backends.mps", { ...noGpu, ...functions({ "is_built()": () => false }) }),
  cudnn: new Flags("torch.backends.cudnn", {
    enabled: true,
    deterministic: false,
    benchmark: false,
    allow_tf32: true,
  }),
  cuda: new Module("torch.backends.cuda", {
    matmul: new Flags("torch.backends.cuda.matmul", { allow_tf32: false }),
  }),
});

export const compiling: Record<string, Value> = functions({
  "compile(model?, **options)": (model) => {
    session.note(notes.uncompiled);
    return model ?? compiling.compile;
  },
});
