// Sentences in SVG, which breaks no lines itself. With no DOM to measure them, widths are estimates.
/** @import { Code, Phrase } from "../facts/words.js" */
/** @import { Attributes, Block } from "./nodes.js" */
/** @import { Palette } from "./palette.js" */
import { clamp } from "../facts/addresses.js";
import { columnsOf } from "../facts/words.js";
import { columnsIn, MONO, SANS, shape, text, widthOf } from "./nodes.js";
import { colourOf } from "./palette.js";

const PROSE_SIZE = 13;
const LEADING = 1.4;
const LONGEST_PIECE = 200;

/**
 * A little more than the widest of the usual sans-serif fonts takes.
 * @param {string} words
 * @param {number} size
 */
export function proseWidth(words, size) {
  const narrow = words.match(/[ ijlft.,:;'()]/g)?.length ?? 0;
  const wide = words.match(/[mwA-Z]/g)?.length ?? 0;
  return size * (0.61 * columnsOf(words) - 0.3 * narrow + 0.2 * wide);
}

/**
 * The pieces between which a line may break. Code breaks only where it cannot fit.
 * @param {Phrase} phrase
 * @param {number} columns of code on one line
 * @returns {Phrase}
 */
function piecesOf(phrase, columns) {
  const fitting = new RegExp(`.{1,${columns}}(?: |$)|.{1,${columns}}`, "gu");
  return phrase.flatMap((part) => {
    if (typeof part === "string") return /** @type {Phrase} */ (part.match(/ |[^ ]+ ?/g) ?? []);
    return (part.code.match(fitting) ?? []).map((code) => ({ ...part, code }));
  });
}

/**
 * @param {Phrase} phrase
 * @param {number} width
 * @param {Palette} palette
 * @param {Attributes & {"font-size"?: number}} style
 * @returns {Block}
 */
export function paragraph(phrase, width, palette, style = {}) {
  const size = style["font-size"] ?? PROSE_SIZE;
  const boldness = style["font-weight"] ? 1.06 : 1;
  /** @type {Phrase[]} */
  const lines = [[]];
  let used = 0;
  for (const piece of piecesOf(phrase, clamp(columnsIn(width, size) - 2, 1, LONGEST_PIECE))) {
    const isCode = typeof piece !== "string";
    const advance = isCode ? widthOf(piece.code, size) : proseWidth(piece, size) * boldness;
    if (used > 0 && used + advance > width && (isCode || !/^[ .,]/.test(piece))) {
      lines.push([]);
      used = 0;
    }
    lines[lines.length - 1].push(piece);
    used += advance;
  }
  /** @param {Code} part */
  const codeSpan = ({ code, hue }) => {
    const colour = hue !== undefined && { fill: colourOf(palette, hue), "font-weight": 700 };
    return shape("tspan", { "font-family": MONO, ...colour }, code);
  };
  const shapes = lines.map((line, at) =>
    text(
      0,
      size * (1 + at * LEADING),
      line.map((piece) => (typeof piece === "string" ? piece : codeSpan(piece))),
      { "font-family": SANS, "font-size": size, ...style },
    ),
  );
  return { height: lines.length * size * LEADING, shapes };
}
