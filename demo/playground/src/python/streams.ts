// Files in memory: io.BytesIO, io.StringIO, and what `open` gives.
import { Bytes } from "./containers.ts";
import { PyError, valueError } from "./errors.ts";
import { limits, overLimit } from "./limits.ts";
import { bytesOf, decode, encode } from "./methods/bytes.ts";
import { boundMethod, methodsOf } from "./natives.ts";
import { int, intOr, listOf, PyObject, text, type Value } from "./values.ts";

export class BytesIO extends PyObject {
  readonly typeName: string = "_io.BytesIO";
  position = 0;
  closed = false;
  /** Of a file that was opened by name. */
  name?: string;
  private size: number;

  /** @param onChange is given the whole contents after each write */
  constructor(
    private buffer: Uint8Array = new Uint8Array(),
    private readonly onChange?: (contents: Uint8Array) => void,
  ) {
    super();
    this.size = buffer.length;
  }

  contents(): Uint8Array {
    return this.buffer.subarray(0, this.size);
  }

  write(data: Uint8Array): void {
    this.checkOpen();
    const end = this.position + data.length;
    if (end > limits.tensorBytes)
      throw overLimit(limits.tensorBytes / 2 ** 20, "MiB in a file", "Write less.");
    if (end > this.buffer.length) {
      const grown = new Uint8Array(Math.max(end, 2 * this.buffer.length));
      grown.set(this.buffer);
      this.buffer = grown;
    }
    this.buffer.set(data, this.position);
    this.position = end;
    this.size = Math.max(this.size, end);
    this.onChange?.(this.contents());
  }

  /** A negative count reads to the end. */
  read(count = -1): Uint8Array {
    this.checkOpen();
    const data = this.contents().slice(
      this.position,
      count < 0 ? undefined : this.position + count,
    );
    this.position += data.length;
    return data;
  }

  readLine(): Uint8Array {
    const end = this.contents().indexOf(10, this.position);
    return this.read(end < 0 ? -1 : end + 1 - this.position);
  }

  private checkOpen(): void {
    if (this.closed) throw valueError("I/O operation on closed file.");
  }

  /** Bytes as the script sees them. */
  toValue(data: Uint8Array): Value {
    return new Bytes(data.slice());
  }
  fromValue(value: Value): Uint8Array {
    return bytesOf(value);
  }

  override *iterate(): Iterable<Value> {
    for (let line = this.readLine(); line.length > 0; line = this.readLine())
      yield this.toValue(line);
  }
  override attribute(name: string): Value | undefined {
    if (name === "name") return this.name;
    return name === "closed" ? this.closed : boundMethod(methods, this as BytesIO, name);
  }
  override enter(): Value {
    return this;
  }
  override exit(): boolean {
    this.closed = true;
    return false;
  }
}

/** Holds its text as UTF-8, so positions and sizes count bytes. */
export class StringIO extends BytesIO {
  override readonly typeName = "_io.StringIO";
  override toValue = (data: Uint8Array) => decode(data, "utf-8");
  override fromValue = (value: Value) => encode(text(value), "utf-8").data;
}

/** What `getbuffer()` gives. Scripts ask it for its size. */
class MemoryView extends Bytes {
  override attribute = (name: string) => (name === "nbytes" ? BigInt(this.data.length) : undefined);
}

const methods = methodsOf<BytesIO>({
  "write(data)": (file, value) => {
    const data = file.fromValue(value);
    file.write(data);
    return BigInt(typeof value === "string" ? [...value].length : data.length);
  },
  "writelines(lines)": (file, lines) => {
    for (const line of listOf(lines)) file.write(file.fromValue(line));
    return null;
  },
  "read(size?)": (file, size) => file.toValue(file.read(intOr(size, -1))),
  "readline()": (file) => file.toValue(file.readLine()),
  "readlines()": listOf,
  "getvalue()": (file) => file.toValue(file.contents()),
  "getbuffer()": (file) => new MemoryView(file.contents()),
  "tell()": (file) => BigInt(file.position),
  "seek(offset, whence=0)": (file, offset, whence) => {
    const origin = [0, file.position, file.contents().length][int(whence)];
    if (!(origin + int(offset) >= 0)) throw valueError(`negative seek value ${int(offset)}`);
    file.position = origin + int(offset);
    return BigInt(file.position);
  },
  "flush()": () => null,
  "close()": (file) => void file.exit(),
});

export function contentsOf(files: Map<string, Uint8Array>, name: string): Uint8Array {
  const contents = files.get(name);
  if (contents) return contents;
  const advice =
    "The playground has only the files that the script wrote, and those dropped on the page.";
  throw new PyError("FileNotFoundError", `[Errno 2] No such file or directory: '${name}'`, advice);
}

export function openFile(files: Map<string, Uint8Array>, name: string, mode: string): BytesIO {
  if (mode.includes("w") || (!mode.includes("r") && !files.has(name)))
    files.set(name, new Uint8Array());
  const Stream = mode.includes("b") ? BytesIO : StringIO;
  const file = new Stream(contentsOf(files, name).slice(), (contents) => files.set(name, contents));
  file.name = name;
  if (mode.includes("a")) file.position = file.contents().length;
  return file;
}
