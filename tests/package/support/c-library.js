// Builds C programs as a user would: against `make install`, with the flags from pkg-config.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT, run, temporaryFolder } from "./shell.js";

export const CC = process.env.CC ?? "cc";
export const CLANG = process.env.CLANG ?? "clang";
export const WASI_TARGET = (await run("sh", ["tools/wasi-target.sh"], { cwd: ROOT })).trim();

export function pkgConfig(prefix, ...args) {
  const env = { PKG_CONFIG_PATH: join(prefix, "lib/pkgconfig") };
  return run("pkg-config", [...args, "stridewise"], { env });
}

/** Gives the prefix, which has a space in it. */
export async function installLibrary(library = "native") {
  const prefix = join(temporaryFolder(), "my prefix");
  await run("make", ["install", `PREFIX=${prefix}`, `LIBRARY=${library}`], { cwd: ROOT });
  return prefix;
}

/** Compiles and links source text, and gives the program's path. */
export async function compile(prefix, source, compiler = `${CC} -std=c11`) {
  const cwd = temporaryFolder();
  writeFileSync(join(cwd, "main.c"), source);
  const flags = await pkgConfig(prefix, "--cflags", "--libs");
  await run("sh", ["-c", `${compiler} -Wall -Wextra -Werror main.c -o main ${flags}`], { cwd });
  return join(cwd, "main");
}
