// The TypeScript declarations of the ops whose JavaScript is made from their rows.
/** @import { OpInfo, ParameterInfo } from "../../web/index.js" */
import { isMethod, splitParameters } from "./signatures.js";

/** These have JavaScript of their own, as the create family does, and so types of their own. */
const WRAPPED = [
  "T",
  "view",
  "to",
  "shareBufferTo",
  "manualSeed",
  "max",
  "min",
  "equal",
  "allclose",
];

/** @type {Record<ParameterInfo["type"], string>} */
const TYPES = {
  tensor: "TensorLike",
  number: "number",
  operand: "TensorLike | Scalar",
  int: "number",
  flag: "boolean",
  dtype: "DType",
  device: "Device",
  choice: "",
  pairs: "readonly Ints[]",
  slice: "Index",
  index: "readonly TensorIndexPart[]",
  text: "string",
  sizes: "Readonly<Record<string, number>>",
};

/** @type {Partial<Record<OpInfo["family"], string>>} */
const INTERFACES = { view: "ViewOps", copy: "CopyOps", write: "WriteOps", state: "WriteOps" };

/** @param {ParameterInfo} parameter */
function typeOf({ type, list, choices, optional, default: value }) {
  const one = choices?.map((choice) => JSON.stringify(choice)).join(" | ") ?? TYPES[type];
  const many = type === "int" ? "number | Ints" : `readonly ${one}[]`;
  return `${list ? many : one}${optional && value === null ? " | null" : ""}`;
}

/** @param {ParameterInfo} parameter */
function declared(parameter) {
  const { name, optional, option, spread, type } = parameter;
  if (spread) return `...${name}: ${type === "int" ? "number[]" : typeOf(parameter)}`;
  return `${name}${optional ? "?" : ""}: ${typeOf(parameter)}${option ? " | undefined" : ""}`;
}

/**
 * One list of parameters for each overload.
 * @param {OpInfo} op
 */
function overloads(op) {
  const { positional, options } = splitParameters(op);
  const all = positional.map(declared);
  const last = positional.at(-1);
  if (last?.spread && last.type === "int")
    return [[...all.slice(0, -1), `${last.name}: Ints`], all];
  if (options.length === 0) return [all];
  const object = `{ ${options.map(declared).join("; ")} }`;
  const cutShort = positional.flatMap(({ optional }, end) =>
    optional
      ? [[...all.slice(0, end).map((text) => text.replace("?", "")), `options: ${object}`]]
      : [],
  );
  return [[...all, `options?: ${object}`], ...cutShort];
}

/** @type {(op: OpInfo, name: string) => string} */
function resultType({ results, family, inPlaceName }, name) {
  if (name === inPlaceName || family === "write" || family === "state") return "this";
  if (results.length === 0) return "Tensor";
  return `{ ${results.map((result) => `${result}: Tensor`).join("; ")} }`;
}

/**
 * @param {[OpInfo, string]} entry an op and its line in the manual
 * @returns {string[]}
 */
function linesOf([op, description]) {
  const start = isMethod(op) ? "" : "export function ";
  return [op.name, ...(op.inPlaceName ? [op.inPlaceName] : [])].flatMap((name) => [
    `/** ${name === op.name ? description.replace(/\[(.*?)\]\(.*?\)/g, "$1") : `\`${op.name}\` in place.`} */`,
    ...overloads(op).map((list) => `${start}${name}(${list.join(", ")}): ${resultType(op, name)};`),
  ]);
}

/** @param {string[]} lines */
function moduleOf(lines) {
  const body = lines.join("\n");
  /** @type {(names: string, from: string) => string} */
  const imports = (names, from) => {
    const used = names.split(" ").filter((name) => new RegExp(`\\b${name}\\b`).test(body));
    return used.length > 0 ? `import type { ${used.join(", ")} } from "./${from}.js";\n` : "";
  };
  return [
    "// Made by `make reference` from the op table and the manual. Do not edit.\n",
    imports("Tensor TensorIndexPart TensorLike", "tensor"),
    imports("Device DType Index Ints Scalar", "values"),
    `\n${body}\n`,
  ].join("");
}

/**
 * The files to write, by path.
 * @param {[OpInfo, string][]} described
 */
export function declarationsOf(described) {
  const made = described.filter(([op]) => op.family !== "create" && !WRAPPED.includes(op.name));
  const interfaces = [...new Set(Object.values(INTERFACES)), "ArithmeticOps"].flatMap((name) => [
    `export interface ${name} {`,
    ...made
      .filter(([op]) => isMethod(op) && (INTERFACES[op.family] ?? "ArithmeticOps") === name)
      .flatMap(linesOf)
      .map((line) => `  ${line}`),
    "}",
    "",
  ]);
  const functions = made.filter(([op]) => !isMethod(op));
  const inCore = functions.filter(([op]) => op.family !== "nn").flatMap(linesOf);
  const inNn = functions.filter(([op]) => op.family === "nn").flatMap(linesOf);
  const files = new Map([["web/types/ops.generated.d.ts", moduleOf([...interfaces, ...inCore])]]);
  if (inNn.length > 0) files.set("web/types/nn.generated.d.ts", moduleOf(inNn));
  return files;
}
