// A project of a user's, outside the checkout, with the package installed by npm.
import { cpSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { findProgram } from "../../../tools/programs.js";
import { FIXTURES, npmProgram, ROOT, run, temporaryFolder } from "./shell.js";

/** What fixtures/app/main-job.js must give, worked out by hand. */
export const MAIN_JOB = {
  view: { shape: [3, 2, 2], strides: [1, 12, -3], offset: 18 },
  planes: [18, 15, 30, 27, 19, 16, 31, 28, 20, 17, 32, 29],
  shifted: [0, 0, 1, 2],
  simd: true,
  gradient: [2, 4, 6],
  replayed: [2, 5, 10],
  refusal: "NOT_VIEWABLE",
};

/** What fixtures/app/file-job.js must give. */
export const FILE_JOB = {
  npy: [0, 3, 1, 4, 2, 5],
  npz: [0, 3, 1, 4, 2, 5],
  names: Array(6).fill("é"),
  pixels: [1, 2, 3, 255],
};

/** Runs npm with no network, no install scripts, and no compiler or make on PATH. */
function npm(args, cwd) {
  const bin = temporaryFolder();
  symlinkSync(process.execPath, join(bin, "node"));
  const forGit = ["git", "sh", "basename", "sed", "uname"];
  for (const name of ["npm", ...forGit]) symlinkSync(findProgram(name), join(bin, name));
  const offline = ["--offline", "--no-audit", "--no-update-notifier", "--cache", temporaryFolder()];
  return run("npm", [...args, ...offline, "--ignore-scripts"], { cwd, env: { PATH: bin } });
}

/** Gives the path of the tarball that `npm pack` makes of a folder. */
export async function pack(folder = ROOT) {
  const destination = temporaryFolder();
  const name = await npm(["pack", folder, "--silent"], destination);
  return join(destination, name.trim());
}

/** Makes a project of fixtures/app, and installs the package there from `source`. */
export async function installInApp(source) {
  const app = temporaryFolder();
  cpSync(join(FIXTURES, "app"), app, { recursive: true });
  // An override stands in for the registry, and installs nothing that the package does not ask for.
  const overrides = { fflate: `file:${await pack(join(ROOT, "node_modules/fflate"))}` };
  writeFileSync(join(app, "package.json"), JSON.stringify({ type: "module", overrides }));
  await npm(["install", source], app);
  return app;
}

/** A folder that resolves the checkout and its npm packages, with nothing installed. */
export function linkedApp() {
  const outer = temporaryFolder();
  symlinkSync(join(ROOT, "node_modules"), join(outer, "node_modules"));
  const app = join(outer, "app");
  cpSync(join(FIXTURES, "app"), app, { recursive: true });
  mkdirSync(join(app, "node_modules"));
  symlinkSync(ROOT, join(app, "node_modules/stridewise"));
  writeFileSync(join(app, "package.json"), JSON.stringify({ type: "module" }));
  return app;
}

/** Asserts that one TypeScript file compiles, with the package's own declarations checked too. */
export function typecheck(app, file, options) {
  const compilerOptions = {
    strict: true,
    exactOptionalPropertyTypes: true,
    noUncheckedIndexedAccess: true,
    verbatimModuleSyntax: true,
    skipLibCheck: false,
    noEmit: true,
    target: "es2022",
    module: "nodenext",
    types: [],
    ...options,
  };
  writeFileSync(join(app, "tsconfig.json"), JSON.stringify({ compilerOptions, files: [file] }));
  return run(npmProgram("tsc"), [], { cwd: app });
}
