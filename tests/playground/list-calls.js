// Makes docs/playground-calls.md from the playground's own modules and tables: `make playground-calls`.
import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { playground } from "./support.js";

export const CALLS_PAGE = new URL("../../docs/playground-calls.md", import.meta.url);

const INTRODUCTION = `# Calls in the playground

These are the names of PyTorch, NumPy and einops that the [playground](playground.md) runs. Any other
name is marked **Unsupported** at its line, and so is an argument that a call lacks here. A name with
\`(_)\` also runs with an underscore at its end: \`add(_)\` is \`add\` and \`add_\`.

\`make playground-calls\` writes this page from the playground's tables.
`;

/** The public names of each module, and of each class whose methods are in a table. */
function namesByOwner() {
  const owners = new Map();
  const listed = new Set();
  const visit = (module) => {
    const members = [...module.members.keys()].map((name) => [name, module.attribute(name)]);
    const isModule = ([, member]) => member?.typeName === "module";
    // A module such as torch.nn.modules only gives classes a second address.
    const own = members.filter((entry) => !isModule(entry) && !listed.has(entry[1]));
    for (const [, member] of own) if (member?.typeName === "type") listed.add(member);
    owners.set(
      module.name,
      own.map(([name]) => name),
    );
    for (const [, inner] of members.filter(isModule)) if (!owners.has(inner.name)) visit(inner);
  };
  for (const module of Object.values(playground.libraries)) visit(module);
  const properties = {
    "torch.Tensor": playground.TorchTensor.members.properties,
    "numpy.ndarray": playground.members.properties,
  };
  for (const { owner, names } of playground.TABLES) {
    if (!owners.has(owner)) owners.set(owner, [...names, ...Object.keys(properties[owner] ?? {})]);
  }
  return owners;
}

function paragraph(names) {
  const words = names
    .filter((name) => !(name.endsWith("_") && names.includes(name.slice(0, -1))))
    .map((name) => (names.includes(`${name}_`) ? `\`${name}(_)\`` : `\`${name}\``));
  return `${words.join(", ")}\n`.replace(/(.{1,99})(?: |\n)/g, "$1\n");
}

export function callsPage() {
  const sections = [...namesByOwner()]
    .map(([owner, names]) => [owner, [...new Set(names)].filter((name) => !name.startsWith("_"))])
    .filter(([, names]) => names.length > 0)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([owner, names]) => `## ${owner}\n\n${paragraph(names.sort())}`);
  return [INTRODUCTION, ...sections].join("\n");
}

if (process.argv[1] === fileURLToPath(import.meta.url)) writeFileSync(CALLS_PAGE, callsPage());
