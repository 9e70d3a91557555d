export { load } from "./load.js";
export { save } from "./save.js";
