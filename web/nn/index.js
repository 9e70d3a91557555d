import "../index.js";
import { functionFor } from "../methods/functions.js";

export { Adam, AdamW, SGD } from "./optimizers.js";

export const avgPool2d = functionFor("avgPool2d");
export const batchNorm = functionFor("batchNorm");
export const binaryCrossEntropy = functionFor("binaryCrossEntropy");
export const conv1d = functionFor("conv1d");
export const conv2d = functionFor("conv2d");
export const crossEntropy = functionFor("crossEntropy");
export const dropout = functionFor("dropout");
export const embedding = functionFor("embedding");
export const interpolate = functionFor("interpolate");
export const layerNorm = functionFor("layerNorm");
export const linear = functionFor("linear");
export const maxPool2d = functionFor("maxPool2d");
export const mseLoss = functionFor("mseLoss");
export const scaledDotProductAttention = functionFor("scaledDotProductAttention");
