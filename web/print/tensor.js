/** @import { Tensor } from "../index.js" */
import { integer, optionsOf } from "../core/arguments.js";
import { badArgument } from "../core/error.js";
import { handleOf, hooks, peek } from "../core/handle.js";
import { putInts, scalarFrom } from "../core/marshal.js";
import { core, dtypes, stringAt, takeRecords } from "../core/wasm.js";
import { perDim } from "../methods/properties.js";
import { formatValues } from "./values.js";

/** @typedef {{strides: number[], offset: number, version: number, device: string, tracked: number, maker: number}} Quiet */

/**
 * @param {unknown} options
 * @returns {Record<string, number>}
 */
function styleOf(options) {
  const given = optionsOf("toString", options, ["precision", "threshold", "lineWidth"]);
  const entries = Object.entries(given).filter(([, value]) => value !== undefined);
  return Object.fromEntries(
    entries.map(([name, value]) => {
      const count = value === Number.POSITIVE_INFINITY ? value : integer("toString", name, value);
      if (count < 0) throw badArgument("toString", name, "0 or more", value);
      return [name, count];
    }),
  );
}

/**
 * The values, then the layout. It asks the core directly, since a trace takes note of the questions
 * put to a tensor, and captures each tensor that it has not yet met.
 * @param {Tensor} tensor
 * @param {unknown} [options]
 */
export function describeTensor(tensor, options) {
  const style = styleOf(options);
  const own = peek(tensor);
  const handle =
    own && own !== -1 && !hooks.captures?.has(own) ? own : handleOf("toString", tensor);
  const shape = perDim(handle, core.size);
  const dtype = dtypes[core.dtype(handle)];
  core.describe_quietly(handle);
  const [{ strides, offset, version, device, tracked, maker }] = /** @type {Quiet[]} */ (
    takeRecords()
  );
  const facts = [
    `shape [${shape.join(", ")}]`,
    `strides [${strides.join(", ")}]`,
    `offset ${offset}`,
    dtype,
    `version ${version}`,
    device !== "cpu" && `device ${device}`,
    maker ? `gradFn ${stringAt(maker)}` : tracked && "requiresGrad",
  ];
  const values =
    device === "meta" || hooks.captures
      ? "tensor(...)"
      : formatValues(
          shape,
          dtype,
          (index) => scalarFrom(core.get(handle, putInts("toString", "", 0, index), true)),
          style,
        );
  return `${values}\n${facts.filter(Boolean).join(", ")}`;
}
