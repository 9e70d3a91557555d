// The storage factory for the device "custom", and the heap that it may manage.
/** @import { StorageFactory } from "./index.js" */
import { deviceCode, integer, synchronousFunction } from "./core/arguments.js";
import { badArgument, StridewiseError } from "./core/error.js";
import { check, core, host, lastError, throwAfterCall } from "./core/wasm.js";

const HEAP_END = 2 ** 32;

/** @param {number} nbytes */
export function malloc(nbytes) {
  const size = integer("malloc", "the size", nbytes);
  if (size < 0) throw badArgument("malloc", "the size", "0 or more", nbytes);
  return check(core.malloc(size)) >>> 0;
}

/** @param {number} pointer */
export function free(pointer) {
  const address = integer("free", "the pointer", pointer);
  if (address < 0 || address >= HEAP_END)
    throw badArgument("free", "the pointer", "a result of malloc()", pointer);
  if (address !== 0) check(core.free(address));
}

/**
 * @param {StorageFactory} factory
 * @param {number} nbytes
 */
function allocateFrom(factory, nbytes) {
  try {
    const address = factory.allocate(nbytes) ?? 0;
    if (Number.isInteger(address) && address >= 0 && address < HEAP_END) return address;
    throwAfterCall(
      badArgument(
        "the storage factory",
        "the result of allocate",
        "an address from malloc()",
        address,
      ),
    );
  } catch (cause) {
    const reason = cause instanceof Error ? `: ${cause.message}` : "";
    const message = `the storage factory: allocate(${nbytes}) threw${reason}`;
    throwAfterCall(new StridewiseError("OUT_OF_MEMORY", message, { cause }));
  }
  return 0;
}

/**
 * @param {string} device
 * @param {StorageFactory} factory
 */
export function registerStorageFactory(device, factory) {
  const op = "registerStorageFactory";
  const code = deviceCode(op, device);
  synchronousFunction(op, "allocate", factory?.allocate);
  synchronousFunction(op, "release", factory.release);
  check(core.register_factory(code));
  host.factory_allocate = (nbytes) => allocateFrom(factory, nbytes);
  host.factory_refused = () => throwAfterCall(lastError());
  host.factory_release = (address, nbytes) => {
    try {
      factory.release(address, nbytes);
    } catch (error) {
      // A release may come from a finalizer, where no caller could catch it.
      console.error("stridewise: the storage factory's release threw:", error);
    }
  };
}
