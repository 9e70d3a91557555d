export { readNpy, writeNpy } from "./npy.js";
export { readNpz, writeNpz } from "./npz.js";
export { readSafetensors } from "./safetensors/read.js";
export { writeSafetensors } from "./safetensors/write.js";
export { readTorch } from "./torch/read.js";
export { writeTorch } from "./torch/write.js";
