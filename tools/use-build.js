// Makes the package load another build of the core, in place of web/core.generated.js:
//   STRIDEWISE_BUILD=wasi node --import ./tools/use-build.js SCRIPT
import * as nodeModule from "node:module";
import { resolve } from "./use-build-hook.js";

// Newer Nodes run hooks in this thread, and warn about the older way.
if ("registerHooks" in nodeModule && typeof nodeModule.registerHooks === "function") {
  nodeModule.registerHooks({ resolve });
} else {
  nodeModule.register("./use-build-hook.js", import.meta.url);
}
