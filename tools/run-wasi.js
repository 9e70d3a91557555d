// Runs a WASI command module and exits with its status: node tools/run-wasi.js MODULE [ARG...]
// The module can open the files under the current folder.
import { readFileSync } from "node:fs";
import { WASI } from "node:wasi";

const args = process.argv.slice(2);
const wasi = new WASI({ version: "preview1", args, preopens: { ".": "." }, returnOnExit: true });
const module = new WebAssembly.Module(readFileSync(String(args[0])));
const imports = { wasi_snapshot_preview1: wasi.wasiImport };
process.exitCode = wasi.start(new WebAssembly.Instance(module, imports));
