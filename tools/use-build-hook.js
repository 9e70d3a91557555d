/** @import { ResolveHook } from "node:module" */

const build = process.env.STRIDEWISE_BUILD;
if (!build) throw new Error("set STRIDEWISE_BUILD to a folder of build/, such as wasi");

const shipped = new URL("../web/core.generated.js", import.meta.url).href;
const replacement = new URL(`../build/${build}/core.generated.js`, import.meta.url).href;

/** @type {ResolveHook} */
export function resolve(specifier, context, nextResolve) {
  const isCore =
    specifier.startsWith(".") && new URL(specifier, context.parentURL).href === shipped;
  return nextResolve(isCore ? replacement : specifier, context);
}
