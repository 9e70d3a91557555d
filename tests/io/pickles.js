// Checkpoints put together by hand, for what PyTorch would never write.
import { zipSync } from "fflate";

const latin1 = (text) => Buffer.from(text, "latin1");
const word = (value) => Buffer.from(Int32Array.of(value).buffer).toString("latin1");

// Each gives opcodes as Latin-1 text.
export const int = (value) => `L${value}L\n`;
export const text = (value) => `X${word(value.length)}${value}`;
export const tuple = (...items) => `(${items.join("")}t`;
export const list = (...items) => `](${items.join("")}e`;
export const dict = (entries) => {
  const flat = Object.entries(entries).map(([key, value]) => text(key) + value);
  return `}(${flat.join("")}u`;
};
export const global = (name) => `c${name.replace(/\.(?=\w*$)/, "\n")}\n`;
export const call = (name, ...args) => `${global(name)}${tuple(...args)}R`;
export const put = (index) => `r${word(index)}`;
export const get = (index) => `j${word(index)}`;

export const storage = (count = 4, key = "0", ...range) =>
  `${tuple(text("storage"), global("torch.FloatStorage"), text(key), text("cpu"), int(count), ...range)}Q`;

export function tensor({ shape = [4], strides = [1], offset = 0, on = storage() } = {}) {
  const layout = [int(offset), tuple(...shape.map(int)), tuple(...strides.map(int))];
  return call("torch._utils._rebuild_tensor_v2", on, ...layout, "\x89", "}");
}

const FOUR_FLOATS = new Uint8Array(Float32Array.of(1, 2, 3, 4).buffer);

/** The zip form around a pickle's opcodes. Storage "0" holds 1, 2, 3, 4. */
export function checkpoint(opcodes, files = {}) {
  const pickle = latin1(`\x80\x02${opcodes}.`);
  return zipSync({ a: { "data.pkl": pickle, "data/0": FOUR_FLOATS, ...files } }, { level: 0 });
}

/** The legacy form up to the elements of its storage "0", which has `count` floats. */
export function legacyStart(opcodes, count) {
  const pickles = ["L119547037146038801333356L\n", int(1001), "}", opcodes, list(text("0"))];
  const size = Buffer.from(BigInt64Array.of(BigInt(count)).buffer);
  return Buffer.concat([latin1(`${pickles.join(".")}.`), size]);
}
