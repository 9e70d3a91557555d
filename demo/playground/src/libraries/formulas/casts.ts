// Casts of floats to integers that cannot hold them. C leaves those undefined, so the real libraries
// give what the processor does. The core saturates; these give what x86 gives.
import { cast } from "../common/convert.ts";
import * as sw from "../common/core.ts";
import { bitsOf, Kind, kindOf } from "../common/dtypes.ts";
import { notes } from "../common/notes.ts";
import { session } from "../common/session.ts";

/** `x`, ready for a cast to `dtype`: itself, unless the core's cast would differ from x86's. */
export function castable(x: sw.Tensor, dtype: sw.DType): sw.Tensor {
  const truncates = kindOf(x.dtype) === Kind.Float && kindOf(dtype) === Kind.Integer;
  if (!truncates || x.device === "meta" || x.numel === 0 || session.tracing) return x;
  // The processor converts to a signed integer of 32 or 64 bits, which then wraps.
  const register = bitsOf(dtype) === 64 || dtype === "uint32" ? "int64" : "int32";
  const least = -(2 ** (bitsOf(register) - 1));
  const wraps = dtype === "uint32" || dtype === "uint64";
  const [low, high] = wraps ? [-1, 2 ** bitsOf(dtype)] : [least, -least];
  const values = x.detach().to("float64");
  if (values.gt(low).logicalAnd(values.lt(high)).all().item()) return x;
  session.note(notes.undefinedCast);
  return sw.where(values.abs().lt(-least), values, least).to(register);
}

/** A cast that the script asked for. It gives the same handle if that has the dtype already. */
export const castAsked = (x: sw.Tensor, dtype: sw.DType | null) =>
  dtype === null ? x : cast(castable(x, dtype), dtype);
