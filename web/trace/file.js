// Saving and loading programs.
/** @import { DType, TensorSpec } from "../index.js" */
import { bytesOf } from "../core/arguments.js";
import { StridewiseError, show } from "../core/error.js";
import { DISPOSE } from "../core/handle.js";
import { withBytes, withHandles } from "../core/marshal.js";
import { flatten, rebuild, sameList, tensorsFor } from "../core/tree.js";
import { check, core, takeRecords } from "../core/wasm.js";
import { decodeNote, encodeNote } from "./note.js";
import { bytesFrom, Program } from "./program.js";

const CALLED = tensorsFor("program");

/** @param {Program} program */
export function saveProgram({ pointer, argumentForm, resultForm, captured }) {
  return withBytes("save", encodeNote(argumentForm, resultForm), (note, size) =>
    withHandles("save", captured, (handles) =>
      bytesFrom("save", core.program_save(pointer, handles, note, size)),
    ),
  );
}

/**
 * @param {number} pointer
 * @returns {TensorSpec[]}
 */
function specsOf(pointer) {
  core.describe_inputs(pointer);
  const inputs = /** @type {{shape: number[], dtype: DType}[]} */ (takeRecords());
  return inputs.map(({ shape, dtype }) => ({
    shape: shape.map((size) => (size < 0 ? null : size)),
    dtype,
  }));
}

/**
 * The arguments that a program takes, written as a call.
 * @param {Program} program
 */
function signatureOf(program) {
  const leaves = specsOf(program.pointer).map(
    ({ shape, dtype }) =>
      () =>
        `${dtype} [${shape.map(String).join(", ")}]`,
  );
  /** @type {(value: unknown) => string} */
  const write = (value) => {
    if (typeof value === "function") return value();
    if (typeof value !== "object" || value === null) return show(value);
    if (Array.isArray(value)) return `[${value.map(write).join(", ")}]`;
    return `{${Object.entries(value)
      .map(([key, inner]) => `${key}: ${write(inner)}`)
      .join(", ")}}`;
  };
  return `(${write(rebuild(program.argumentForm, leaves)).slice(1, -1)})`;
}

/** @param {unknown} bytes */
function load(bytes) {
  const op = "loadProgram";
  const pointer = withBytes(op, bytesOf(op, bytes), (address, size) =>
    check(core.program_load(address, size)),
  );
  try {
    const note = bytesFrom(op, core.program_note(pointer), false);
    return new Program(
      pointer,
      ...decodeNote(note, specsOf(pointer).length, core.program_output_count(pointer)),
      [],
    );
  } catch (error) {
    core.program_release(pointer);
    throw error;
  }
}

/** @param {unknown} bytes */
export function loadProgram(bytes) {
  const program = load(bytes);

  function alive() {
    if (program.pointer !== 0) return program;
    throw new StridewiseError("DISPOSED", "program: it has been disposed; load it again");
  }

  /** @param {unknown[]} args */
  function loaded(...args) {
    const { form, leaves } = flatten(args, CALLED);
    if (sameList(form, alive().argumentForm)) return program.run(leaves);
    throw new StridewiseError(
      "ARGUMENT",
      `program: it takes ${signatureOf(program)}, and got other arguments; pass those`,
    );
  }

  const dispose = () => program.dispose();
  return Object.assign(loaded, {
    specs: specsOf(program.pointer),
    toString: () => alive().toString(),
    dispose,
    [DISPOSE]: dispose,
  });
}
