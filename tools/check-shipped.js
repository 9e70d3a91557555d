// Fails unless web/core.generated.js was built from the sources as they are now.
import { existsSync, readFileSync } from "node:fs";
import { sourceDigest } from "./source-digest.js";

const shipped = new URL("../web/core.generated.js", import.meta.url);
const header = existsSync(shipped) ? readFileSync(shipped, "utf8").split("\n", 1)[0] : "";
if (!header.includes(sourceDigest())) {
  console.error(
    `web/core.generated.js is ${header ? "stale" : "missing"}: run \`make wasm\` and commit it`,
  );
  process.exitCode = 1;
}
