// Continues a prompt with a model of GPT-2's shape from a safetensors file.
/** @import { Archive } from "stridewise/io" */
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import * as sw from "stridewise";
import { load } from "stridewise/node";
import { continuation, makeDecoder, shapesFor, sizesOf } from "./gpt.js";
import { DEFAULT_WEIGHTS, numberList, runScript, wholeNumber } from "./script.js";

const USAGE = `usage: node demo/node/generate.js [MODEL.safetensors] [options]
  MODEL          by default the small one that train.js makes
  --prompt       text, for a model from train.js; else token numbers, as in 464,3290
  --tokens N     how many to add; by default 60, or as many as the model has room for
  --top-k K      draw each from the K likeliest, by default 5; 1 is greedy
  --temperature  by default 1; lower is more cautious
  --seed N       to repeat a run
  --heads N      by default the file's n_head, or else one for 64 features, as in GPT-2`;

const DEFAULT_TOKENS = 60;
const GPT2_HEAD_WIDTH = 64;

/**
 * Reads just the weights that the model uses, with or without the prefix that some files give them.
 * @param {Archive} file
 */
function readWeights(file) {
  const prefix = file.names.includes("transformer.wte.weight") ? "transformer." : "";
  /** @param {string} name */
  const shapeOf = (name) => {
    if (file.names.includes(prefix + name)) return file.info(prefix + name).shape;
    throw new Error(`the file has no ${name}, so it is no model of GPT-2's shape`);
  };
  const [vocabulary, width] = shapeOf("wte.weight");
  const [context] = shapeOf("wpe.weight");
  const layers = file.names.filter((name) => name.endsWith(".ln_1.weight")).length;
  return Object.fromEntries(
    Object.entries(shapesFor({ vocabulary, context, width, layers })).map(([name, shape]) => {
      if (`${shapeOf(name)}` !== `${shape}`)
        throw new Error(`${name} has shape [${shapeOf(name)}], but GPT-2's would be [${shape}]`);
      const weight = file.get(prefix + name);
      return [name, weight.dtype === "float64" ? weight.to("float32") : weight];
    }),
  );
}

/**
 * Between text and tokens: by the file's alphabet, or with none, as numbers.
 * @param {string | undefined} alphabet
 * @returns {{sample: string, encode: (text: string) => number[], decode: (token: number) => string}}
 */
function tokenizerFor(alphabet) {
  if (alphabet === undefined) {
    /** @param {string} text */
    const encode = (text) => {
      if (/^[\d\s,[\]]+$/.test(text)) return numberList("prompt", text);
      throw new Error(
        "the file has no alphabet, so --prompt must be token numbers, as in 464,3290",
      );
    };
    return { sample: "0", encode, decode: (token) => `${token} ` };
  }
  const letters = [...alphabet];
  /** @param {string} letter */
  const tokenOf = (letter) => {
    if (letters.includes(letter)) return letters.indexOf(letter);
    throw new Error(
      `the model knows no ${JSON.stringify(letter)}, only ${JSON.stringify(alphabet)}`,
    );
  };
  return {
    sample: "This",
    encode: (text) => [...text].map(tokenOf),
    decode: (token) => letters[token],
  };
}

/** @param {string | undefined} path */
function open(path) {
  if (path === undefined && !existsSync(DEFAULT_WEIGHTS)) {
    console.error("There are no weights yet, so train.js runs first.");
    const script = fileURLToPath(new URL("train.js", import.meta.url));
    execFileSync(process.execPath, [...process.execArgv, script], { stdio: [0, 2, 2] });
  }
  const file = load(path ?? DEFAULT_WEIGHTS);
  if (file instanceof sw.Tensor) throw new Error(`${path} holds one array, not a model`);
  return file;
}

/**
 * @param {string | undefined} path
 * @param {Partial<Record<"prompt" | "tokens" | "top-k" | "temperature" | "seed" | "heads", string>>} options
 */
function generate(path, options) {
  const topK = wholeNumber("top-k", options["top-k"] ?? "5");
  const temperature = Number(options.temperature ?? 1);
  if (!(temperature > 0)) throw new Error("--temperature must be above 0; --top-k 1 is greedy");
  sw.manualSeed(wholeNumber("seed", options.seed ?? `${Date.now()}`, 0));

  const file = open(path);
  const weights = readWeights(file);
  const { vocabulary, context, width } = sizesOf(weights);
  const heads = Number(options.heads ?? file.metadata.n_head ?? width / GPT2_HEAD_WIDTH);
  if (!Number.isInteger(heads) || heads < 1 || width % heads !== 0)
    throw new Error(`${width} features do not divide among ${heads} heads; give --heads`);

  const { sample, encode, decode } = tokenizerFor(file.metadata.alphabet);
  const prompt = encode(options.prompt || sample);
  if (Math.max(...prompt) >= vocabulary)
    throw new Error(`the model's tokens end at ${vocabulary - 1}`);
  const room = context + 1 - prompt.length;
  const count = options.tokens
    ? wholeNumber("tokens", options.tokens)
    : Math.min(DEFAULT_TOKENS, room);
  if (room < 1 || count > room)
    throw new Error(
      `the model sees ${context} tokens, so this prompt leaves room for ${Math.max(room, 0)}`,
    );

  const decoder = makeDecoder({ weights, heads }, { topK, temperature });
  const start = performance.now();
  process.stdout.write(prompt.map(decode).join(""));
  for (const token of continuation(decoder, prompt, count)) process.stdout.write(decode(token));
  process.stdout.write("\n");
  const steps = prompt.length + count - 1;
  const time = ((performance.now() - start) / steps).toFixed(2);
  console.error(`${steps} steps from ${decoder.cacheSize} recording, ${time} ms each`);
}

runScript(() => {
  const text = /** @type {const} */ ({ type: "string" });
  const { values, positionals } = parseArgs({
    options: {
      prompt: text,
      tokens: text,
      "top-k": text,
      temperature: text,
      seed: text,
      heads: text,
      help: { type: "boolean" },
    },
    allowPositionals: true,
  });
  if (values.help) console.log(USAGE);
  else if (positionals.length > 1) throw new Error(USAGE);
  else generate(positionals[0], values);
});
