export { fromImageData, toImageData } from "./image-data.js";
