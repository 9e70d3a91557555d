/// <reference lib="esnext.disposable" />
export * from "./types/create.js";
export * from "./types/memory.js";
export * from "./types/observe.js";
export * from "./types/ops.generated.js";
export * from "./types/tensor.js";
export * from "./types/transforms.js";
export * from "./types/values.js";
