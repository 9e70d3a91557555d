// Links are a stored format: course pages keep them for years. Add a version; never change one.
import { limits } from "../python/limits.ts";

export type Selection = { tensor: string; index: number[] } | { storage: number; byte: number };

export interface Link {
  code: string;
  /** From 0; null for the last. */
  step: number | null;
  selection: Selection | null;
  embed: boolean;
}

export class LinkError extends Error {}

const VERSION = "1";

/** Also escapes what chat programs and Markdown take for the end of an address. */
const encode = (text: string) =>
  encodeURIComponent(text.replace(/\p{Surrogate}/gu, "\ufffd")).replace(
    /[()'*!.~]/g,
    (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`,
  );

export function writeLink({ code, step, selection, embed }: Link): string {
  const fields = [`v=${VERSION}`];
  if (embed) fields.push("embed=1");
  if (step !== null) fields.push(`step=${step + 1}`);
  if (selection && "tensor" in selection)
    fields.push(`tensor=${encode(selection.tensor)}`, `index=${selection.index.join(",")}`);
  else if (selection) fields.push(`storage=${selection.storage}`, `byte=${selection.byte}`);
  // The script comes last, and its length first, so that a link that was cut short is noticed.
  return `#${[...fields, `length=${code.length}`, `code=${encode(code)}`].join("&")}`;
}

/** Decodes each run of escapes that is whole, and leaves a bare `%`, as in `i % 2`, alone. */
function decode(text: string): string {
  return text.replace(/(%[\da-f]{2})+/gi, (run) => {
    try {
      return decodeURIComponent(run);
    } catch {
      throw new LinkError("This link is damaged: part of it is not valid text. Ask for it again.");
    }
  });
}

function checked(code: string): string {
  if (code.length <= limits.sourceLength) return code;
  throw new LinkError(
    `This link's script is longer than ${limits.sourceLength.toLocaleString("en-US")} characters.`,
  );
}

/** Null if the fragment is no link to a script. A step or selection that makes no sense is dropped. */
export function readLink(fragment: string): Link | null {
  if (fragment.startsWith("#code=")) {
    return {
      code: checked(decode(fragment.slice("#code=".length))),
      step: null,
      selection: null,
      embed: false,
    };
  }
  if (!fragment.startsWith("#v=")) return null;
  const fields = new Map(
    fragment
      .slice(1)
      .split("&")
      .filter((field) => field.includes("="))
      .map((field) => [field.split("=", 1)[0], decode(field.slice(field.indexOf("=") + 1))]),
  );
  if (fields.get("v") !== VERSION) {
    throw new LinkError(
      "This link was made by a newer playground than this one, which reads version 1.",
    );
  }
  const whole = (text = "") => (/^\d{1,15}$/.test(text) ? Number(text) : null);
  const [step, storage, byte, length] = ["step", "storage", "byte", "length"].map((name) =>
    whole(fields.get(name)),
  );
  const code = fields.get("code");
  if (code === undefined || code.length < (length ?? 0) || /%.?$/.test(fragment)) {
    throw new LinkError("This link was cut short, so its script is incomplete. Ask for it again.");
  }
  const tensor = fields.get("tensor");
  const index = (fields.get("index") ?? "")
    .split(",")
    .filter(Boolean)
    .map((at) => whole(at));
  let selection: Selection | null = null;
  if (tensor !== undefined && index.every((at) => at !== null)) selection = { tensor, index };
  else if (storage !== null && byte !== null) selection = { storage, byte };
  return {
    code: checked(code),
    step: step ? step - 1 : null,
    selection,
    embed: fields.get("embed") === "1",
  };
}
