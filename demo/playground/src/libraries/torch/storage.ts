// `x.storage()`, which counts elements, and `x.untyped_storage()`, which counts bytes.
import { type DType, itemSizes, type Tensor } from "stridewise";
import { str } from "../../python/format.ts";
import { item } from "../../python/items.ts";
import { boundMethod, methodsOf } from "../../python/natives.ts";
import { int, listOf, PyObject, type Value } from "../../python/values.ts";
import { ask } from "../common/call.ts";
import { toCore, toList } from "../common/convert.ts";
import { session } from "../common/session.ts";
import { READERS } from "../common/signature.ts";
import { addressOf } from "../common/tensor.ts";
import { wholeStorage, write } from "../common/write.ts";
import { DTYPES } from "./dtypes.ts";
import { torch } from "./library.ts";
import type { TorchTensor } from "./tensor.ts";

export class Storage extends PyObject {
  readonly typeName: string;

  /** @param dtype null for bytes */
  constructor(
    readonly owner: TorchTensor,
    private readonly dtype: DType | null,
  ) {
    super();
    this.typeName = `torch.storage.${dtype ? "Typed" : "Untyped"}Storage`;
  }

  get itemSize(): number {
    return itemSizes[this.dtype ?? "uint8"];
  }

  private flat<T>(use: (whole: Tensor) => T): T {
    return ask(torch, () => use(wholeStorage(this.owner.handle).view(this.dtype ?? "uint8")));
  }

  override length = () => Math.floor(this.owner.handle.storage.nbytes / this.itemSize);
  override ownBytes = () => (this.dtype ? 48 : 56) + this.owner.handle.storage.nbytes;
  override iterate = () => listOf(this.flat(toList));
  override item = (key: Value) => item(this.iterate(), key);
  override children = () => [this.owner];

  override setItem(key: Value, value: Value): void {
    this.flat((whole) => {
      const slot = whole.select(0, int(key));
      const through = session.adopt(whole, "torch");
      write(through, () => slot.fill_(toCore(READERS.Number(value) ?? NaN)));
    });
  }

  override attribute(name: string): Value | undefined {
    if (name === "dtype" && this.dtype) return DTYPES[this.dtype];
    return name === "device"
      ? this.owner.attribute(name)
      : boundMethod(methods, this as Storage, name);
  }

  override repr(): string {
    const values = this.iterate().map((value) => ` ${str(value)}\n`);
    const dtype = this.dtype ? `dtype=torch.${this.dtype}, ` : "";
    return `${values.join("")}[${this.typeName}(${dtype}device=cpu) of size ${this.length()}]`;
  }
}

const methods = methodsOf<Storage>({
  "data_ptr()": ({ owner: { handle } }) =>
    handle.storage.nbytes === 0 ? 0n : addressOf(handle) - BigInt(handle.offset * handle.itemSize),
  "nbytes()": ({ owner }) => BigInt(owner.handle.storage.nbytes),
  "size()": (storage) => BigInt(storage.length()),
  "element_size()": (storage) => BigInt(storage.itemSize),
  "tolist()": (storage) => storage.iterate(),
  "untyped()": ({ owner }) => new Storage(owner, null),
});
