// Knowing a storage again without keeping it alive.
import { core, host } from "./wasm.js";

/** By the storages' ids. @type {Map<number, () => void>} */
const listeners = new Map();

host.storage_freed = (id) => {
  listeners.get(id)?.();
  listeners.delete(id);
};

/**
 * Gives the address of a tensor's storage, which holds until `onFree` is called. A storage has one
 * listener, which must not call the core.
 * @param {number} handle
 * @param {() => void} onFree
 */
export function watchStorage(handle, onFree) {
  listeners.set(core.storage_id(handle), onFree);
  return core.watch_storage(handle);
}
