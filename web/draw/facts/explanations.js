// The story of a step that was refused, that copied or that rearranged.
/** @import { Layout } from "../../index.js" */
/** @import { BoundsRefusal, Copy, Failure, Moment, Rearrangement, Step, VersionConflict, ViewRefusal } from "../index.js" */
/** @import { Phrase } from "./words.js" */
import { addressesOf } from "../../index.js";
import { countOf, reachOf } from "./addresses.js";
import { byteSize, clipped, code, nameOf, plural, say, tuple } from "./words.js";

const MOST_COPIES = 3;
const MOST_GRADIENTS = 6;
const MOST_COUNTED = 2 ** 16;
const LONGEST_CODE = 60;
const LONGEST_MESSAGE = 600;

/**
 * A layout to draw as nested axes. `faults` has a remark for each dim that is to blame.
 * @typedef {{layout: Layout, names?: string[], faults?: Map<number, string>}} Diagram
 * @typedef {{title: string, detail: string} & Moment} Milestone
 *
 * @typedef {object} Explanation
 * @property {boolean} refused
 * @property {Phrase} title
 * @property {Milestone[]} [milestones] the steps that led here
 * @property {Phrase[]} paragraphs
 * @property {Diagram} [diagram]
 * @property {Copy} [copy] the one whose cache lines are shown
 */

/** @param {number} storage */
const storageName = (storage) => (storage > 0 ? `storage ${storage}` : "a temporary");

/**
 * Why two neighbouring axes cannot become one.
 * @param {Layout} layout
 * @param {readonly number[]} axes the outer and the inner
 * @param {(dim: number) => string} name
 */
function clashOf({ shape, strides }, [outer, inner], name) {
  const run = shape[inner] * strides[inner];
  const sum = code(`${shape[inner]}×${strides[inner]} = ${run}`);
  return {
    reason: say`One step on ${name(outer)} would have to equal a whole run of ${name(inner)}, ${sum} slots, but it is ${code(strides[outer])}.`,
    faults: new Map([
      [outer, `needs stride ${run}`],
      [inner, ""],
    ]),
  };
}

/** @type {(refusal: ViewRefusal) => Explanation} */
function refusedView({ source, shape, axes }) {
  const { reason, faults } = clashOf(source, axes, (dim) => `axis ${dim}`);
  return {
    refused: true,
    title: say`No view of ${nameOf(source)} has shape ${tuple(shape)}`,
    paragraphs: [
      say`Axes ${axes[0]} and ${axes[1]} cannot merge. ${reason} ${code("reshape")} would copy instead.`,
    ],
    diagram: { layout: source, faults },
  };
}

/** @type {(refusal: BoundsRefusal) => Explanation} */
function outOfBounds({ wanted, slots }) {
  const { low, high } = reachOf(wanted);
  const all = countOf(wanted.shape) <= MOST_COUNTED ? addressesOf(wanted) : null;
  const outside = all?.filter((slot) => slot < 0 || slot >= slots).length;
  const has = slots > 0 ? `only 0 to ${slots - 1}` : "none";
  const lost = outside ? ` That leaves ${plural(outside, "element")} with nowhere to be.` : "";
  return {
    refused: true,
    title: say`${nameOf(wanted)} would reach outside its storage`,
    paragraphs: [
      say`This layout reaches slots ${low} to ${high}, and storage ${wanted.storage} has ${has}.${lost}`,
    ],
  };
}

/** @type {(conflict: VersionConflict) => Explanation} */
function overwritten({ storage, saved, overwritten: write, needed, gradients, ignored }) {
  const kept = storage > 0 ? `storage ${storage}` : "a tensor";
  const paragraphs = gradients.slice(0, MOST_GRADIENTS).map(({ leaf, index, wrong, right }) => {
    const instead = right === null ? "" : say` instead of ${code(right)}`;
    const grad = nameOf({
      ...leaf,
      name: `${leaf.name}.grad${index ? `[${index.join(", ")}]` : ""}`,
    });
    return ignored
      ? say`Nothing stops it, so ${grad} silently gets ${code(wrong)}${instead}`
      : say`Without the check, ${grad} would silently get ${code(wrong)}${instead}`;
  });
  const more = gradients.length - MOST_GRADIENTS;
  if (more > 0)
    paragraphs.push(
      say`${plural(more, "more gradient")} ${ignored ? "went" : "would be"} wrong too.`,
    );
  return {
    refused: true,
    title: say`Backward ${ignored ? "uses" : "needs"} values that were overwritten`,
    milestones: [
      {
        ...saved,
        title: "Saved here",
        detail: `${saved.op} keeps ${kept} at version ${saved.version}`,
      },
      {
        ...write,
        title: "Overwritten here",
        detail: `${write.op} takes it to version ${write.version}`,
      },
      { ...needed, title: "Needed here", detail: `backward expects version ${saved.version}` },
    ],
    paragraphs,
  };
}

/** @type {(failure: Failure) => Explanation} */
const failed = ({ type, message }) => ({
  refused: true,
  title: say`${clipped(type, LONGEST_CODE)}`,
  paragraphs: [say`${clipped(message.replace(/\s+/g, " "), LONGEST_MESSAGE)}`],
});

/** @param {Copy} copy */
function copySentence({ op, source, plan }) {
  const from = storageName(source.storage);
  if (!plan) {
    return say`${code(op)} always copies, since its result need not step evenly through one storage. A write to the result leaves ${from} as it is.`;
  }
  const loops =
    plan.shape.length > 0
      ? say` in loops of ${code(plan.shape.join(" × "))}, stepping ${code(plan.sourceByteStrides.join(", "))} bytes,`
      : "";
  const casts = plan.casts ? ", casting each value" : "";
  return say`${code(op)} reads ${from}${loops} and writes ${byteSize(plan.bytes)}${casts}. The kernel ${plan.description}.`;
}

/**
 * The copy that best explains a step: the last that reorders, or else the last.
 * @param {Step} step
 */
export function mainCopyOf({ tag, copies }) {
  if (tag !== "copy" && tag !== "write") return undefined;
  return copies.findLast(({ plan }) => plan?.kernel !== "dense") ?? copies.at(-1);
}

/** @type {(copies: Copy[], main: Copy) => Explanation} */
function copied(copies, main) {
  const { plan } = main;
  const told = copies.length > MOST_COPIES ? [main] : copies;
  const others = copies.length - told.length;
  const paragraphs = told.map(copySentence);
  if (others > 0) paragraphs.push(say`This step makes ${others} other copies too.`);
  if (!plan) return { refused: false, title: say`Gathered into a new storage`, paragraphs };
  return {
    refused: false,
    title: say`Copied by the ${code(plan.kernel)} kernel, ${plan.simd ? "with" : "without"} SIMD`,
    paragraphs,
    copy: main.order.source.length > 1 ? main : undefined,
  };
}

/** @type {(rearrangement: Rearrangement) => Explanation} */
function rearranged({ pattern, layout, names, clash }) {
  const quoted = code(clipped(pattern, LONGEST_CODE));
  if (!clash) {
    const how = say`The pattern only splits, reorders and merges axes that step evenly, so new strides are enough.`;
    return {
      refused: false,
      title: say`${quoted} is a view`,
      paragraphs: [how],
      diagram: { layout, names },
    };
  }
  const { reason, faults } = clashOf(layout, clash, (dim) => names[dim]);
  return {
    refused: false,
    title: say`${quoted} needs a copy`,
    paragraphs: [
      say`${code(names[clash[0]])} and ${code(names[clash[1]])} cannot merge. ${reason}`,
    ],
    diagram: { layout, names, faults },
  };
}

/**
 * @param {Step} step
 * @param {boolean} besideSource whether an editor already shows the message of an error
 * @returns {Explanation[]}
 */
export function explanationsOf(step, besideSource = false) {
  const { refusal, failure, rearrangement, copies } = step;
  if (refusal?.kind === "view") return [refusedView(refusal)];
  if (refusal?.kind === "bounds") return [outOfBounds(refusal)];
  if (refusal?.kind === "version") return [overwritten(refusal)];
  if (failure) return besideSource ? [] : [failed(failure)];
  const main = mainCopyOf(step);
  return [rearrangement && rearranged(rearrangement), main && copied(copies, main)].flatMap(
    (explanation) => explanation ?? [],
  );
}
