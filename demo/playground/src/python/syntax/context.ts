import type { Names } from "./tree.ts";

/** The function, class body or script whose code is being lowered. */
export class Context {
  readonly names: Names = { assigned: new Set(), global: new Set(), nonlocal: new Set() };
  /** How many loops are around the current statement. */
  loops = 0;
  yields = false;

  constructor(
    readonly source: string,
    /** The last line of the outermost statement. */
    readonly blockEnd: number,
    readonly kind: "script" | "class" | "function" = "script",
    /** The innermost class around the code. */
    readonly className = "",
    /** What goes before a name that is defined here, as in `Net.forward.<locals>.` */
    readonly path = "",
  ) {}

  inner(kind: "class" | "function", name: string): Context {
    const [className, joint] = kind === "class" ? [name, "."] : [this.className, ".<locals>."];
    return new Context(this.source, this.blockEnd, kind, className, this.path + name + joint);
  }

  /** In the class `Net`, Python renames `__x` to `_Net__x`. */
  mangled(name: string): string {
    const isPrivate = this.className && name.startsWith("__") && !name.endsWith("__");
    return isPrivate ? `_${this.className.replace(/^_+/, "")}${name}` : name;
  }

  /** Records that the code assigns this name. */
  bind(name: string): string {
    this.names.assigned.add(this.mangled(name));
    return this.mangled(name);
  }
}
