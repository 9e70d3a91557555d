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

const numberOf = (value: Value) => toCore(READERS.Number(value) ?? NaN);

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

  /** Writes to the whole storage, through a tensor that has its own version counter. */
  change(how: (whole: Tensor) => unknown): Storage {
    this.flat((whole) => write(session.adopt(whole, "torch"), () => how(whole)));
    return this;
  }

  override setItem(key: Value, value: Value): void {
    this.change((whole) => whole.select(0, int(key)).fill_(numberOf(value)));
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
  "fill_(value)": (storage, value) => storage.change((whole) => whole.fill_(numberOf(value))),
  "untyped()": ({ owner }) => new Storage(owner, null),
});
