import { Instance, nativeClass, PyClass } from "../classes.ts";
import { unsupported, valueError } from "../errors.ts";
import { keyError } from "../exceptions.ts";
import { repr } from "../format.ts";
import { functions, Module } from "../natives.ts";
import { same } from "../operators.ts";
import type { ClassDefinition } from "../types.ts";
import { bigint, PyObject, Token, type Value } from "../values.ts";

const AUTO = new Token("enum.auto", "auto()");

class Member extends Instance {
  override copy = () => this;
}

const label = (member: Instance) => `${member.typeName}.${member.fields.get("name")}`;

const MEMBER = nativeClass("Enum", {
  methods: {
    "__str__()": label,
    "__repr__()": (self) => `<${label(self)}: ${repr(self.attribute("value"))}>`,
  },
});

class EnumType extends PyClass {
  private readonly choices: Member[] = [];

  override derive({ name, bases, members }: ClassDefinition): Value {
    if (bases.length > 1 || members.has("__init__"))
      throw unsupported("an Enum with a second base or an __init__");
    const made = new EnumType(`__main__.${name}`, {
      bases: [this],
      members: Object.fromEntries(members),
    });
    made.scripted = true;
    for (const [key, given] of members) {
      const isMethod =
        given instanceof PyObject && given.readThrough && !(given instanceof Instance);
      if (!key.startsWith("_") && !isMethod) made.add(key, given);
    }
    return made;
  }

  private add(name: string, given: Value): void {
    const value =
      given === AUTO ? bigint(this.choices.at(-1)?.attribute("value") ?? 0n) + 1n : given;
    const member = this.withValue(value) ?? new Member(this);
    this.members.set(name, member);
    if (member.fields.size > 0) return;
    member.fields.set("name", name).set("value", value);
    this.choices.push(member);
  }

  private withValue = (value: Value) =>
    this.choices.find((member) => member === value || same(member.attribute("value"), value));

  override call([value = null]: Value[]): Value {
    if (!this.scripted) throw unsupported("a call of Enum", "Write it as a class.");
    const member = this.withValue(value);
    if (!member) throw valueError(`${repr(value)} is not a valid ${this.shortName}`);
    return member;
  }
  override item(name: Value): Value {
    const member = typeof name === "string" && this.members.get(name);
    if (!(member instanceof Member)) throw keyError(name);
    return member;
  }
  override iterate = () => this.choices;
  override length = () => this.choices.length;
  override repr = () => `<enum '${this.shortName}'>`;
}

export const enumModule = new Module("enum", {
  Enum: new EnumType("Enum", { bases: [MEMBER] }),
  ...functions({ "auto()": () => AUTO, "unique(enumeration)": (type) => type }),
});
