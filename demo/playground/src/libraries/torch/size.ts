import { Native } from "../../python/natives.ts";
import { PyType, registered } from "../../python/types.ts";
import { int, listOf, Tuple, type Value } from "../../python/values.ts";
import { product } from "../formulas/layout.ts";

export class Size extends Tuple {
  constructor(readonly sizes: readonly number[]) {
    super(sizes.map(BigInt), "torch.Size");
  }
  override attribute(name: string): Value | undefined {
    return name === "numel" ? new Native(name, () => BigInt(product(this.sizes))) : undefined;
  }
}

export const SIZE = registered(
  new PyType("torch.Size", new Native("Size", ([sizes = []]) => new Size(listOf(sizes).map(int))), {
    bases: [new PyType("tuple")],
  }),
);
