export { fromImageData, toImageData } from "./image-data.js";
export { fromNdarray, toNdarray } from "./ndarray.js";
export { fromOnnx, toOnnx } from "./onnx.js";
export { fromTransferable, toTransferable } from "./transfer.js";
