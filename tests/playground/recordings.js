// Compares the playground with what generate_real.py has recorded from the real libraries.
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { runScript, valuesOf } from "./support.js";

export const readRecordings = (file) =>
  gunzipSync(readFileSync(file)).toString().trim().split("\n").slice(1).map(JSON.parse);

const TOLERANCE = { float16: 2e-3, bfloat16: 2e-2, float32: 2e-5, complex64: 2e-5 };
/** A step shows no more tensors than this. */
const MOST_SHOWN = 40;

const isClose = (mine, real, tolerance) =>
  Object.is(mine, real) ||
  Math.abs(mine - real) <= tolerance * Math.min(1e300, Math.max(1, Math.abs(real)));

function* tensorDifferences(run, tensors) {
  const shown = run.steps.at(-1).tensors.filter(({ role }) => role !== "result");
  const seen = [];
  for (const [name, { storage, values, ...layout }] of Object.entries(tensors)) {
    const mine = shown.find((tensor) => tensor.name === name);
    if (!mine && shown.length < MOST_SHOWN) yield `${name} is no tensor`;
    if (!mine) continue;
    for (const [key, real] of Object.entries(layout)) {
      if (real !== null && `${mine[key]}` !== `${real}`)
        yield `${name} has ${key} ${mine[key]}, not ${real}`;
    }
    const own = values && valuesOf(run, mine);
    const tolerance = TOLERANCE[layout.dtype] ?? 1e-9;
    const at = values?.findIndex(
      (text, i) => !isClose(own?.[i], Number(text.replace("inf", "Infinity")), tolerance),
    );
    if (at >= 0) yield `${name} holds ${own?.[at]} at ${at}, not ${values[at]}`;
    if (typeof storage !== "number") continue;
    const odd = seen.find((other) => (other.mine === mine.storage) !== (other.real === storage));
    if (odd) yield `${name} should ${odd.real === storage ? "" : "not "}share with ${odd.name}`;
    seen.push({ name, mine: mine.storage, real: storage });
  }
}

/** Addresses differ, and so may the last digits of a float that is printed in full. */
const comparable = (line) =>
  line.replace(/0x[\da-f]+/g, "").replace(/\d\.\d{7,}/g, (digits) => Number(digits).toPrecision(5));

/** How the playground's run of a script differs from its recording. */
export function differences({ source, output, failure, tensors }, run = runScript(source)) {
  const ending = (error) => (error ? `${error.type} at line ${error.line}` : "no error");
  if (ending(run.failure) !== ending(failure)) {
    return [`${ending(run.failure)}, not ${ending(failure)}: ${run.failure?.message}`];
  }
  const found = [...tensorDifferences(run, tensors)];
  const lines = run.output.split("\n");
  if (lines.at(-1) === "") lines.pop();
  const at = output?.findIndex(
    (line, i) => line !== null && comparable(line) !== comparable(lines[i] ?? ""),
  );
  if (at >= 0)
    found.push(`it prints ${JSON.stringify(lines[at])}, not ${JSON.stringify(output[at])}`);
  else if (output && lines.length !== output.length) found.push("it prints too many lines");
  return found;
}
