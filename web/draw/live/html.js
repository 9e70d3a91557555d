// The HTML around the live picture. Text only ever becomes text nodes.
/** @import { Phrase } from "../facts/words.js" */
import { HUES } from "../svg/palette.js";

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
export function html(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** @param {Phrase} phrase */
export const phraseNodes = (phrase) =>
  phrase.map((part) => {
    if (typeof part === "string") return part;
    return html(
      "code",
      part.hue === undefined
        ? {}
        : { class: `name hue-${part.hue === null ? "none" : part.hue % HUES}` },
      part.code,
    );
  });

/**
 * Leaves an element alone if nothing differs, so that a screen reader does not repeat it.
 * @param {HTMLElement} element
 * @param {(Node | string)[]} children
 */
export function fill(element, children) {
  const filled = /** @type {HTMLElement} */ (element.cloneNode());
  filled.append(...children);
  if (!filled.isEqualNode(element)) element.replaceChildren(...filled.childNodes);
}
