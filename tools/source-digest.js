import { createHash } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";

const root = new URL("../", import.meta.url);

/**
 * A digest of all that the wasm is built from. Compilers differ in their bytes, so this is what
 * tells whether the committed module is stale.
 */
export function sourceDigest() {
  const sources = ["include", "src"].flatMap((folder) =>
    readdirSync(new URL(folder, root), { recursive: true, encoding: "utf8" }).map(
      (name) => `${folder}/${name.replaceAll("\\", "/")}`,
    ),
  );
  const tools = ["tools/core.mk", "tools/embed-wasm.js"];
  const hash = createHash("sha256");
  for (const path of [...sources.sort(), ...tools]) {
    const file = new URL(path, root);
    if (statSync(file).isFile()) hash.update(`${path}\0`).update(readFileSync(file));
  }
  return hash.digest("hex").slice(0, 32);
}
