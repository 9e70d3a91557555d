// The members of a class that change when they are read: properties, static and class methods.
import { attributeError } from "./errors.ts";
import { BoundMethod, call, Native } from "./natives.ts";
import type { PyType } from "./types.ts";
import { type Keywords, PyObject, typeName, type Value } from "./values.ts";

export class Property extends PyObject {
  readonly typeName = "property";
  constructor(
    private readonly getter: Value,
    private readonly setter: Value = null,
    private readonly deleter: Value = null,
  ) {
    super();
  }

  override readThrough(receiver: Value | undefined): Value {
    return receiver === undefined ? this : call(this.getter, [receiver]);
  }

  /** Assigns `value`, or deletes if there is none. */
  change(receiver: Value, name: string, value?: Value): void {
    const [method, role] =
      value === undefined ? [this.deleter, "deleter"] : [this.setter, "setter"];
    if (method === null) {
      throw attributeError(`property '${name}' of '${typeName(receiver)}' object has no ${role}`);
    }
    call(method, value === undefined ? [receiver] : [receiver, value]);
  }

  override attribute(name: string): Value | undefined {
    const { getter, setter, deleter } = this;
    if (name === "setter") return new Native(name, ([fn]) => new Property(getter, fn, deleter));
    if (name === "deleter") return new Native(name, ([fn]) => new Property(getter, setter, fn));
    return name === "fget" ? getter : name === "fset" ? setter : undefined;
  }
  override children = () => [this.getter, this.setter, this.deleter];
}

export class StaticMethod extends PyObject {
  readonly typeName = "staticmethod";
  constructor(private readonly method: Value) {
    super();
  }
  override readThrough = () => this.method;
  override call = (args: Value[], keywords: Keywords) => call(this.method, args, keywords);
  override children = () => [this.method];
}

export class ClassMethod extends PyObject {
  readonly typeName = "classmethod";
  constructor(private readonly method: Value) {
    super();
  }
  override readThrough = (_: Value | undefined, owner: PyType) =>
    this.method instanceof PyObject ? new BoundMethod(this.method, owner) : this.method;
  override children = () => [this.method];
}
