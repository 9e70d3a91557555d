// Preloaded into each test process. Clang has no profile runtime for wasm, so a build made with
// --coverage imports that runtime's functions. This supplies them, and saves the counters at exit.
/** @import { Unit } from "./gcov.js" */
import { randomUUID } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";

const BUILD = new URL("../../build/coverage/", import.meta.url);

/**
 * @param {() => WebAssembly.Exports} exportsOf
 * @returns {WebAssembly.ModuleImports}
 */
function profileRuntime(exportsOf) {
  /** @type {number[]} */
  const writers = [];
  /** @type {Unit[]} */
  const units = [];
  const buffer = () => /** @type {WebAssembly.Memory} */ (exportsOf().memory).buffer;
  /** @param {number} pointer */
  function stringAt(pointer) {
    const bytes = new Uint8Array(buffer(), pointer, 4096);
    return new TextDecoder().decode(bytes.subarray(0, bytes.indexOf(0)));
  }

  process.on("exit", () => {
    const table = /** @type {WebAssembly.Table} */ (exportsOf().__indirect_function_table);
    for (const writer of writers) table.get(writer)();
    writeFileSync(new URL(`counts/${randomUUID()}.json`, BUILD), JSON.stringify(units));
  });

  /** @type {Record<string, (...args: number[]) => unknown>} */
  const runtime = {
    llvm_gcov_init: (writer) => writers.push(writer),
    llvm_gcda_start_file: (path, ...header) =>
      units.unshift({ path: stringAt(path), header, functions: [] }),
    llvm_gcda_emit_function: (...header) => units[0].functions.unshift({ header, arcs: [] }),
    llvm_gcda_emit_arcs(count, counters) {
      units[0].functions[0].arcs = Array.from(
        new BigUint64Array(buffer(), counters, count),
        Number,
      );
    },
    llvm_gcda_summary_info() {},
    llvm_gcda_end_file() {},
  };
  return runtime;
}

// The counted core stands in for the package's, which is the only module that imports "host".
WebAssembly.Instance = new Proxy(WebAssembly.Instance, {
  construct(Instance, [module, imports]) {
    const counted = imports?.host
      ? new WebAssembly.Module(readFileSync(new URL("core.wasm", BUILD)))
      : module;
    if (!WebAssembly.Module.imports(counted).some(({ name }) => name === "llvm_gcov_init")) {
      return new Instance(module, imports);
    }
    /** @type {WebAssembly.Instance} */
    const instance = new Instance(counted, {
      ...imports,
      env: profileRuntime(() => instance.exports),
    });
    return instance;
  },
});
