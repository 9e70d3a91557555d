// Writes fixtures/written/, for read_back.py to check; run by `make io-fixtures`.
import { mkdirSync, writeFileSync } from "node:fs";
import { fixturePath, writtenFiles } from "./support.js";

mkdirSync(fixturePath("written"), { recursive: true });
for (const [name, bytes] of Object.entries(writtenFiles())) {
  writeFileSync(fixturePath(`written/${name}`), bytes);
}
